#pragma once

#include <string>
#include <vector>

#include "sim/core/array.hpp"
#include "sim/core/files.hpp"

namespace cortimap {

/// The bytes of a small log, and where in them its numbers lie. Building a file's structure takes
/// HDF5 longer than a small run takes to learn, so a sweep pays for it once and then only changes
/// numbers.
class LogStencil {
 public:
  LogStencil() = default;
  /// `layout` says all about the log but its numbers. `arrays` are those numbers, named by their
  /// paths. It fits nothing if the log is large or compressed.
  LogStencil(const Path& log, std::string layout, const Arrays& arrays);

  bool fits(const std::string& layout) const { return !layout_.empty() && layout == layout_; }
  /// The bytes with other values for the same arrays.
  std::string filled(const Arrays& arrays) const;

 private:
  std::string layout_;
  std::string bytes_;
  std::vector<Index> offsets_;
};

}  // namespace cortimap

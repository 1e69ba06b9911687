#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/array.hpp"

namespace cortimap {

/// A picture typed into a config, one character for each cell, with '.' for an empty one.
struct Drawing {
  Index rows = 0;
  Index columns = 0;
  std::string cells;  ///< row after row

  Dimensions dimensions() const { return {{"y", rows}, {"x", columns}}; }
  /// 1 for '#' and 0 for '.'. `key` names the drawing in errors.
  std::vector<float> pixels(const std::string& key) const;
};

/// Drawings of one size, side by side with spaces between them; a blank line starts another band.
std::vector<Drawing> read_drawings(std::string_view text, const std::string& key);
/// Exactly one.
Drawing read_drawing(std::string_view text, const std::string& key);

}  // namespace cortimap

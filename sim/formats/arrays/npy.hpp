#pragma once

#include "sim/formats/arrays/array_file.hpp"

namespace cortimap::formats {

/// NumPy's arrays of real numbers. The first axis counts the samples; the others are flattened.
bool is_npy(const Path& path);
Table read_npy(const Path& path, const ColumnChoice& choice);
ArrayFile open_npy(const Path& path);
/// What an .npy header says. `type` is NumPy's description, such as "<U5"; empty for records.
struct NpyHeader {
  std::string type;
  std::vector<Index> shape;
  bool is_first_axis_fastest = false;
  std::size_t bytes = 0;

  /// Leaves the file at its first element.
  explicit NpyHeader(const ElementBytes& file);
  bool has_foreign_byte_order() const;
};

StoredMap read_npy_map(const Path& path);
/// From the bytes of a whole .npy file.
OpenArray open_npy_bytes(ElementBytes file);

}  // namespace cortimap::formats

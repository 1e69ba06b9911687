#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/stimuli/formats/input_file.hpp"
#include "sim/stimuli/table.hpp"

namespace cortimap::formats {

struct ElementType {
  Index bytes = 0;
  void (*decode)(const char* elements, std::span<double> numbers) = nullptr;
  bool has_foreign_byte_order = false;
};

/// From NumPy's code, such as "f4", "u1" or "b1"; nothing unless it is a real number.
std::optional<ElementType> element_type(std::string_view code, bool has_foreign_byte_order);

/// What a file's header says of the elements that follow it.
struct BinaryArray {
  ElementType type;
  std::vector<Index> shape;  ///< samples first
  bool is_first_axis_fastest = false;
  std::size_t header_bytes = 0;
  Index parts = 1;  ///< 2 for complex elements, each of which is two numbers of `type`
};

/// Reads on from the end of the header. With three axes, the samples are images.
Table read_binary_array(InputFile& file, const BinaryArray& array, const ColumnChoice& choice);
/// Likewise, but in the array's own shape: the real part, then any imaginary part.
Arrays read_binary_parts(InputFile& file, const BinaryArray& array);

}  // namespace cortimap::formats

#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/stimuli/table.hpp"

namespace cortimap {

/// A table in the memory of the program that calls us, which stands in for a data file.
struct HeldTable {
  std::span<const char> numbers;   ///< row after row; they must outlive the reading
  std::string type;                ///< NumPy's code, such as "f4"
  std::vector<Index> shape;        ///< samples first
  std::vector<std::string> names;  ///< of the columns of numbers, or none
  std::vector<Categories> texts;   ///< further columns

  Table read(ColumnChoice choice) const;
};

}  // namespace cortimap

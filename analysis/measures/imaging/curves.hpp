#pragma once

#include <string>
#include <vector>

#include "sim/core/array.hpp"

namespace cortimap {

/// Named lines over one axis, as the two arrays that a profile figure draws: NAME and NAME_at.
struct Curves {
  std::string name;
  std::string long_name;
  std::string units;
  std::string x_name;
  std::string x_units;
  std::vector<double> x{};
  std::vector<std::string> labels{};
  std::vector<double> values{};

  void add(std::string label, const std::vector<double>& line);
  /// Adds the share of the samples in each of `bins` from 0 to `most`, and makes those the axis.
  void add_histogram(std::string label, const std::vector<double>& samples, Index bins,
                     double most);
  void append_to(Arrays& maps) const;
};

}  // namespace cortimap

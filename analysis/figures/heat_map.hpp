#pragma once

#include <string>
#include <vector>

#include "analysis/figures/scene.hpp"

namespace cortimap {

/// A number for each pair of two named values.
struct HeatMap {
  std::string x_label;
  std::string y_label;
  std::vector<std::string> xs;
  std::vector<std::string> ys;  ///< from the bottom up
  std::vector<double> values;   ///< y x x
  drawing::ColourScale scale;

  drawing::Panel panel() const;
};

}  // namespace cortimap

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/figures/scene.hpp"

namespace cortimap {

/// What the user would have otherwise in a figure. An empty text removes the figure's own.
struct Restyling {
  std::optional<std::string> title;
  std::optional<std::string> x_label;
  std::optional<std::string> y_label;
  std::optional<std::string> colour_label;
  // Low and high, as the axis reads; or empty.
  std::vector<double> x_range;
  std::vector<double> y_range;
  std::optional<double> aspect;  ///< height over width
  bool has_axes = true;

  drawing::Scene applied(drawing::Scene scene) const;
};

}  // namespace cortimap

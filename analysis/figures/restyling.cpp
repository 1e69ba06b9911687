#include "analysis/figures/restyling.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/error.hpp"

namespace cortimap {
namespace {

/// Gives the share of its old length that the axis now spans.
double limit(drawing::Axis& axis, const std::vector<double>& range) {
  if (range.empty()) return 1;
  if (range.size() != 2 || !std::isnormal(range[1] - range[0]) || range[0] > range[1])
    throw Error("an axis needs a range of two finite numbers, the lower first");
  const double before = axis.range.size();
  axis.range = {axis.origin + range[0] / axis.unit, axis.origin + range[1] / axis.unit};
  std::erase_if(axis.named_ticks, [&](const drawing::Tick& tick) {
    return tick.value < axis.range.low || tick.value > axis.range.high;
  });
  return axis.range.size() / before;
}

}  // namespace

drawing::Scene Restyling::applied(drawing::Scene scene) const {
  scene.title = title.value_or(scene.title);
  if (title && scene.panels.size() == 1) scene.panels.front().title.clear();
  if (scene.scale && colour_label) scene.scale->axis.label = *colour_label;
  for (drawing::Panel& panel : scene.panels) {
    if (panel.scale && colour_label) panel.scale->axis.label = *colour_label;
    panel.x.label = x_label.value_or(panel.x.label);
    panel.y.label = y_label.value_or(panel.y.label);
    const double stretch = limit(panel.y, y_range) / limit(panel.x, x_range);
    // Cells and nets keep their true shape.
    if (panel.border != drawing::Panel::Border::corner)
      panel.aspect = std::clamp(panel.aspect * stretch, 0.05, 20.0);
    panel.aspect = aspect.value_or(panel.aspect);
    if (!has_axes) panel.x.is_shown = panel.y.is_shown = false;
  }
  return scene;
}

}  // namespace cortimap

#include "analysis/figures/heat_map.hpp"

#include <cmath>

namespace cortimap {

drawing::Panel HeatMap::panel() const {
  drawing::Cells cells{drawing::Raster(std::ssize(xs), std::ssize(ys))};
  for (std::size_t i = 0; i < values.size(); ++i) {
    cells.colours.pixels[i] = scale(values[i]);
    cells.texts.push_back(
        std::isnan(values[i]) ? "" : drawing::number_within(values[i], scale.axis.range));
  }
  drawing::Panel whole = panel_of(std::move(cells));
  whole.x.label = x_label;
  whole.x.named_ticks = drawing::category_ticks(xs);
  whole.y.label = y_label;
  whole.y.named_ticks = drawing::category_ticks(ys);
  whole.y.is_reversed = false;
  whole.scale = scale;
  return whole;
}

}  // namespace cortimap

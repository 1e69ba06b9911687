#include "analysis/figures/scene.hpp"

#include <algorithm>
#include <cmath>

namespace cortimap::drawing {

Point Cells::centre(Index row, Index column) const {
  return {column + (is_hex && row % 2 != 0 ? 0.5 : 0.0), static_cast<double>(row)};
}

std::vector<Point> Cells::corners(Index row, Index column) const {
  const auto [x, y] = centre(row, column);
  if (!is_hex)
    return {{x - 0.5, y - 0.5}, {x + 0.5, y - 0.5}, {x + 0.5, y + 0.5}, {x - 0.5, y + 0.5}};
  constexpr double third = 1.0 / 3;
  return {{x, y - 2 * third}, {x + 0.5, y - third}, {x + 0.5, y + third},
          {x, y + 2 * third}, {x - 0.5, y + third}, {x - 0.5, y - third}};
}

double ScaleBar::length_mm(const Axis& x) {
  const double longest = 0.3 * x.range.size() * x.unit;
  const double power = std::pow(10, std::floor(std::log10(longest)));
  if (longest >= 5 * power) return 5 * power;
  return longest >= 2 * power ? 2 * power : power;
}

Colour ColourScale::at_fraction(double fraction) const {
  if (is_reversed) fraction = 1 - fraction;
  if (own.empty()) return map_colour(colours, fraction);
  return blended_colour(own,
                        colours == Colours::cyclic ? fraction - std::floor(fraction) : fraction);
}

void Scene::add_to_legend(const std::vector<LegendEntry>& entries) {
  for (const LegendEntry& entry : entries) {
    if (std::ranges::find(legend, entry) == legend.end()) legend.push_back(entry);
  }
}

Panel panel_of(Cells cells) {
  const double reach = cells.is_hex ? 2.0 / 3 : 0.5;
  Panel panel{.x = {.range = {-0.5, cells.colours.width - (cells.is_hex ? 0.0 : 0.5)},
                    .is_whole = true,
                    .last_tick = cells.colours.width - 1.0},
              .y = {.range = {-reach, cells.colours.height - 1 + reach},
                    .is_reversed = true,
                    .is_whole = true},
              .border = cells.is_hex ? Panel::Border::none : Panel::Border::box};
  // The cells of a long strip stretch, so that it stays more than a line.
  constexpr double longest = 12;
  const double height = panel.y.range.size() * (cells.is_hex ? hex_row_spacing : 1);
  panel.aspect = std::clamp(height / panel.x.range.size(), 1 / longest, longest);
  panel.marks.emplace_back(std::move(cells));
  return panel;
}

}  // namespace cortimap::drawing

#include "analysis/figures/overlays.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cortimap::drawing {
namespace {

FigureArray read_overlay(const FigureView& view, const std::string& path,
                         const FigureArray& sheet) {
  FigureArray overlay(view, path, std::ssize(sheet.outer), 0, 0);
  if (overlay.outer != sheet.outer)
    reject(view, fmt::format("needs '{}' to lie on the lattice of '{}'", path, sheet.name));
  return overlay;
}

/// Marching squares: where the sign changes along the edges of the square between four units.
std::vector<Point> zero_crossings(const FigureArray& values, Index layer, Index row, Index column) {
  constexpr std::array<std::array<Index, 2>, 5> around{{{0, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 0}}};
  std::vector<Point> crossings;
  for (int edge = 0; edge < 4; ++edge) {
    const auto [down, right] = around[edge];
    const auto [next_down, next_right] = around[edge + 1];
    const double from = values(values.unit(layer, row + down, column + right));
    const double to = values(values.unit(layer, row + next_down, column + next_right));
    if (std::isnan(from)) return {};
    if ((from > 0) == (to > 0)) continue;
    const double along = from / (from - to);
    crossings.push_back(
        {column + right + along * (next_right - right), row + down + along * (next_down - down)});
  }
  return crossings;
}

Lines zero_contour(const FigureArray& values, Index layer, double width) {
  Lines contour{.pen = {ink, width}};
  std::vector<Point>& path = contour.paths.emplace_back();
  for (Index row = 0; row + 1 < values.rows(); ++row) {
    for (Index column = 0; column + 1 < values.columns(); ++column) {
      const std::vector<Point> ends = zero_crossings(values, layer, row, column);
      for (std::size_t i = 0; i + 1 < ends.size(); i += 2)
        path.insert(path.end(), {ends[i], ends[i + 1], {undefined, undefined}});
    }
  }
  return contour;
}

void add_pinwheels(const FigureArray& signs, Index layer, Panel& panel, Scene& scene) {
  constexpr Index most = 3000;
  Dots dots;
  for (Index row = 0; row < signs.rows(); ++row) {
    for (Index column = 0; column < signs.columns(); ++column) {
      const double sign = signs(signs.unit(layer, row, column));
      if (sign == 0) continue;
      dots.centres.push_back({column + 0.5, row + 0.5});
      dots.colours.push_back(sign > 0 ? paper : ink);
    }
  }
  const Index count = std::ssize(dots.centres);
  // As many as in noise would hide the map.
  if (count > std::min(most, signs.rows() * signs.columns() / 10)) {
    scene.notes.emplace_back("The pinwheels are too many to mark.");
    return;
  }
  dots.radius = std::min(0.2, 2.5 / std::sqrt(count + 1));
  panel.marks.emplace_back(Dots{dots.centres, std::vector(count, ink), 1.3 * dots.radius});
  panel.marks.emplace_back(std::move(dots));
}

}  // namespace

void add_overlays(const FigureView& view, const FigureArray& sheet, Index layer, Panel& panel,
                  Scene& scene) {
  const Figure& figure = view.figure;
  if (!figure.borders.empty()) {
    const double width = std::clamp(12.0 / std::max(sheet.rows(), sheet.columns()), 0.04, 0.1);
    panel.marks.emplace_back(zero_contour(read_overlay(view, figure.borders, sheet), layer, width));
  }
  if (!figure.pinwheels.empty())
    add_pinwheels(read_overlay(view, figure.pinwheels, sheet), layer, panel, scene);
}

}  // namespace cortimap::drawing

#include "analysis/figures/lettered.hpp"

#include <algorithm>

#include "analysis/figures/render.hpp"
#include "sim/core/error.hpp"

namespace cortimap {
namespace {

using drawing::Layout;
using drawing::Point;

struct Placed {
  Layout layout;
  Point letter;
  Point corner;
};

/// Lines up the tops of their first panels. Gives the bottom of the row.
double align_row(std::span<Placed> row, double top) {
  double lowest = 0;
  for (const Placed& part : row) lowest = std::max(lowest, part.layout.window(0).top);
  double bottom = top;
  for (Placed& part : row) {
    part.letter.y = top;
    part.corner.y = top + lowest - part.layout.window(0).top;
    bottom = std::max(bottom, part.corner.y + part.layout.size().height);
  }
  return bottom;
}

}  // namespace

std::string LetteredPage::render(FigureFormat format, FigureStyle style) const {
  if (parts.empty() || parts.size() > 26)
    throw Error("a page has 1 to 26 panels, not {}", parts.size());
  if (format == FigureFormat::csv || format == FigureFormat::gif)
    throw Error("a page of several figures is written as .png, .svg or .pdf");
  const double em = style.font_size_pt;
  const double indent = 1.2 * em;  // for the letter
  const double width = drawing::page_width_pt(style, 3);
  const double pitch = width / static_cast<double>(columns);
  std::vector<Placed> placed;
  double height = 0;
  std::size_t first_of_row = 0;
  Index column = 0;
  for (const auto& [scene, span] : parts) {
    if (span > columns) throw Error("a panel cannot span {} of {} columns", span, columns);
    if (column + span > columns) {
      height = align_row(std::span(placed).subspan(first_of_row), height) + 0.5 * em;
      first_of_row = placed.size();
      column = 0;
    }
    const double left = pitch * static_cast<double>(column);
    style.width_mm = (pitch * static_cast<double>(span) - indent) / drawing::pt_per_mm;
    placed.push_back({Layout(scene, style), {left + 0.2 * em}, {left + indent}});
    column += span;
  }
  height = align_row(std::span(placed).subspan(first_of_row), height);

  const auto paint = [&](drawing::Canvas& canvas) {
    const drawing::UsingFont font(style.font);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const std::string letter(1, static_cast<char>((has_capitals ? 'A' : 'a') + i));
      canvas.text({letter, 1.4 * em, 0, true}, placed[i].letter);
      canvas.shifted(placed[i].corner, [&] { placed[i].layout.draw(canvas, parts[i].scene); });
    }
  };
  return drawing::render({width, height}, paint, format, style.dpi);
}

}  // namespace cortimap

#include "analysis/figures/marks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

namespace cortimap::drawing {
namespace {

/// The cell under each pixel along an axis; -1 where there is none.
std::vector<Index> cells_along(const Interval& range, Index cells, Index pixels) {
  std::vector<Index> under(pixels);
  for (Index i = 0; i < pixels; ++i) {
    const double at = std::floor(range.low + 0.5 + range.size() * share(2 * i + 1, 2 * pixels));
    under[i] = at >= 0 && at < cells ? static_cast<Index>(at) : -1;
  }
  return under;
}

Raster square_cells_image(const Raster& cells, const Panel& panel, Index width, Index height) {
  Raster image(width, height);
  const std::vector<Index> columns = cells_along(panel.x.range, cells.width, width);
  std::vector<Index> rows = cells_along(panel.y.range, cells.height, height);
  if (!panel.y.is_reversed) std::ranges::reverse(rows);
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width && rows[y] >= 0; ++x) {
      if (columns[x] >= 0) image(y, x) = cells(rows[y], columns[x]);
    }
  }
  return image;
}

/// Each pixel takes the colour of the nearer centre in the rows above and below it.
Raster hex_cells_image(const Raster& cells, const Panel& panel, Index width, Index height) {
  struct Nearest {
    Index column;
    double squared_distance;
  };
  std::array<std::vector<Nearest>, 2> in_even_and_odd_rows;
  for (Index x = 0; x < width; ++x) {
    for (const int parity : {0, 1}) {
      const double at = panel.x.range.low + panel.x.range.size() * (x + 0.5) / width - parity / 2.0;
      in_even_and_odd_rows[parity].push_back({std::lround(at), square(at - std::round(at))});
    }
  }
  Raster image(width, height);
  for (Index y = 0; y < height; ++y) {
    const double at = panel.y.range.low + panel.y.range.size() * (y + 0.5) / height;
    const auto above = static_cast<Index>(std::floor(at));
    const auto& upper = in_even_and_odd_rows[above % 2 == 0 ? 0 : 1];
    const auto& lower = in_even_and_odd_rows[above % 2 == 0 ? 1 : 0];
    const double handicap = square(hex_row_spacing) * (square(at - above) - square(above + 1 - at));
    for (Index x = 0; x < width; ++x) {
      const bool is_upper = upper[x].squared_distance + handicap < lower[x].squared_distance;
      const Index row = is_upper ? above : above + 1;
      const Index column = (is_upper ? upper : lower)[x].column;
      if (row >= 0 && row < cells.height && column >= 0 && column < cells.width) {
        image(y, x) = cells(row, column);
      }
    }
  }
  return image;
}

constexpr double label_padding = 0.18;  // of the text's size
constexpr double smallest_text_em = 0.48;

Colour legible_on(Colour ground) {
  return 0.3 * red(ground) + 0.59 * green(ground) + 0.11 * blue(ground) > 128 ? ink : paper;
}

struct MarkPainter {
  Canvas& canvas;
  const Panel& panel;
  Box box;
  double em;

  Point place(Point point) const {
    constexpr double far_outside = 50;  // Cairo's coordinates are fixed-point
    return {box.left + box.width * std::clamp(panel.x.fraction(point.x), -far_outside, far_outside),
            box.bottom() -
                box.height * std::clamp(panel.y.fraction(point.y), -far_outside, far_outside)};
  }
  std::vector<Point> place(std::vector<Point> points) const {
    for (Point& point : points) point = place(point);
    return points;
  }
  Pen scaled(Pen pen) const {
    pen.width *= em;
    return pen;
  }

  void draw_as_shapes(const Cells& cells) const {
    for (Index row = 0; row < cells.colours.height; ++row) {
      for (Index column = 0; column < cells.colours.width; ++column) {
        std::vector<Point> outline = place(cells.corners(row, column));
        outline.insert(outline.end(), {outline[0], outline[1]});
        canvas.fill(outline, cells.colours(row, column));
        // Shapes that merely touch would let the paper show through their smoothed edges.
        canvas.stroke(outline, {cells.colours(row, column), 0.5});
      }
    }
  }

  void draw_colours(const Cells& cells) const {
    constexpr std::size_t most_shapes = 4096;
    const bool is_vector = canvas.medium() == Medium::vectors;
    if (cells.colours.pixels.size() <= most_shapes &&
        (is_vector || (cells.is_hex && canvas.medium() != Medium::draft))) {
      draw_as_shapes(cells);
      return;
    }
    // Viewers blur the images in vector files, so there each cell is a whole block of pixels.
    const auto side = [&](double pixels, Index count) {
      return is_vector ? divide_up(static_cast<Index>(pixels), count) * count
                       : static_cast<Index>(pixels);
    };
    const Size pixels = canvas.pixels_in(box);
    const Index width = side(pixels.width, cells.colours.width);
    const Index height = side(pixels.height, cells.colours.height);
    canvas.image(cells.is_hex ? hex_cells_image(cells.colours, panel, width, height)
                              : square_cells_image(cells.colours, panel, width, height),
                 box);
  }

  void write_texts(const Cells& cells) const {
    Size largest;
    for (const std::string& words : cells.texts) {
      const Size size = Text{words, em}.size();
      largest = {std::max(largest.width, size.width), std::max(largest.height, size.height)};
    }
    if (largest.width == 0) return;
    const double size_em = std::min({1.0, 0.9 * box.width / panel.x.range.size() / largest.width,
                                     box.height / panel.y.range.size() / largest.height});
    if (size_em < smallest_text_em) return;
    for (Index i = 0; i < std::ssize(cells.texts); ++i) {
      const Text text{cells.texts[i], size_em * em};
      const auto [width, height] = text.size();
      const Point centre = place(cells.centre(i / cells.colours.width, i % cells.colours.width));
      canvas.text(text, {centre.x - width / 2, centre.y - height / 2},
                  legible_on(cells.colours.pixels[i]));
    }
  }

  void operator()(const Cells& cells) const {
    draw_colours(cells);
    write_texts(cells);
  }

  void operator()(const Lines& lines) const {
    for (const auto& path : lines.paths) canvas.stroke(place(path), scaled(lines.pen));
  }

  void operator()(const Area& area) const {
    canvas.fill(place(area.outline), area.colour, area.opacity);
  }

  void operator()(const Dots& dots) const {
    canvas.dots(place(dots.centres), dots.colours, dots.radius * em, dots.opacity);
  }

  void operator()(const Arrows& arrows) const {
    for (const auto& [from, to] : arrows.from_to) {
      const Point tail = place(from);
      const Point tip = place(to);
      const double length = std::hypot(tip.x - tail.x, tip.y - tail.y);
      if (std::isnan(length) || length < 0.05 * em) continue;
      const double head = std::min(0.6 * em / length, 0.7);
      const Point back{(tail.x - tip.x) * head, (tail.y - tip.y) * head};
      const Point neck{tip.x + back.x, tip.y + back.y};
      canvas.stroke(std::array{tail, neck}, scaled(arrows.pen));
      canvas.fill(std::array{tip, Point{neck.x - 0.4 * back.y, neck.y + 0.4 * back.x},
                             Point{neck.x + 0.4 * back.y, neck.y - 0.4 * back.x}},
                  arrows.pen.colour);
    }
  }

  void operator()(const ScaleBar& /*bar*/) const {
    const double mm = ScaleBar::length_mm(panel.x);
    const double length = box.width * mm / (panel.x.unit * panel.x.range.size());
    const Text text{fmt::format("{:g} mm", mm), 0.9 * em};
    const auto [text_width, text_height] = text.size();
    const double width = std::max(length, text_width) + 0.6 * em;
    const double height = text_height + 0.6 * em;
    const Box ground{box.right() - width - 0.3 * em, box.bottom() - height - 0.3 * em, width,
                     height};
    canvas.fill(ground, paper);
    canvas.text(text, {ground.centre().x - text_width / 2, ground.top + 0.05 * em});
    canvas.fill(Box{ground.centre().x - length / 2, ground.bottom() - 0.5 * em, length, 0.25 * em},
                ink);
  }

  void operator()(const Label& label) const {
    const Text text{label.words, box.width / panel.x.range.size()};
    auto [width, height] = text.size();
    if (label.is_turned) std::swap(width, height);
    const Point centre = place(label.centre);
    const Box spot{centre.x - width / 2, centre.y - height / 2, width, height};
    canvas.fill(spot, label.ground);
    if (label.is_turned) {
      canvas.turned_text(text, {spot.left, spot.bottom()});
    } else {
      canvas.text(text, {spot.left, spot.top});
    }
  }

  /// Where each label of this size finds room, if it does.
  std::vector<std::pair<Text, Box>> spots_for(const Names& labels, double size_pt) const {
    // Where to try a label, in halves of its size from its place.
    static const std::vector<Point> upon{{0, 0},   {0, -0.7},  {0, 0.7}, {-0.6, 0},
                                         {0.6, 0}, {0, -2.01}, {0, 2.01}};
    static const std::vector<Point> beside{{0, -1.6},  {0, 1.6}, {1, -1.6},
                                           {-1, -1.6}, {1, 1.6}, {-1, 1.6}};
    std::vector<std::pair<Text, Box>> spots;
    for (const auto& [where, words] : labels.items) {
      const Point anchor = place(where);
      const Text text{words, size_pt};
      const auto [text_width, height] = text.size();
      const double width = text_width + 2 * label_padding * size_pt;
      if (std::isnan(anchor.x + anchor.y) || width > box.width || height > box.height) continue;
      for (const Point shift : labels.is_beside ? beside : upon) {
        const Box spot{std::clamp(anchor.x + (shift.x - 1) * width / 2, box.left,
                                  box.left + (box.width - width)),
                       std::clamp(anchor.y + (shift.y - 1) * height / 2, box.top,
                                  box.top + (box.height - height)),
                       width, height};
        if (std::ranges::any_of(spots,
                                [&](const auto& other) { return spot.overlaps(other.second); }))
          continue;
        spots.emplace_back(text, spot);
        break;
      }
    }
    return spots;
  }

  void operator()(const Names& labels) const {
    std::vector<std::pair<Text, Box>> spots;
    for (const double size : {0.85, 0.7, 0.58, smallest_text_em}) {
      spots = spots_for(labels, size * em);
      if (!labels.may_shrink || spots.size() == labels.items.size()) break;
    }
    for (const auto& [text, spot] : spots) {
      canvas.fill(spot, paper, 0.75);
      canvas.text(text, {spot.left + label_padding * text.size_pt, spot.top});
    }
  }
};

}  // namespace

void draw_marks(Canvas& canvas, const Panel& panel, const Box& box, double em) {
  canvas.clipped(box, [&] {
    for (const Mark& mark : panel.marks) std::visit(MarkPainter{canvas, panel, box, em}, mark);
  });
}

}  // namespace cortimap::drawing

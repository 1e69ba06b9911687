#include "analysis/figures/keys.hpp"

#include <algorithm>
#include <array>

namespace cortimap::drawing {

ColourBar::ColourBar(const ColourScale& scale, double room, double em)
    : scale_(scale), length_(std::min(room - em, 17 * em)), thickness_(0.7 * em) {
  ruler_ = Ruler(scale.axis, Ruler::Side::bottom, length_, room, em);
  while (length_ + 2 * ruler_.overhang() > room && length_ > 2 * em) {
    length_ -= em / 2;
    ruler_ = Ruler(scale.axis, Ruler::Side::bottom, length_, room, em);
  }
  if (scale.ends.size() != 2) return;
  low_end_ = {scale.ends[0], 0.9 * em, 0.48 * length_};
  high_end_ = {scale.ends[1], 0.9 * em, 0.48 * length_};
  ends_height_ = std::max(low_end_.size().height, high_end_.size().height) + 0.15 * em;
}

void ColourBar::draw(Canvas& canvas, Point top_centre) const {
  const Box bar{top_centre.x - length_ / 2, top_centre.y + ends_height_, length_, thickness_};
  Raster gradient(256, 16);
  for (Index row = 0; row < gradient.height; ++row) {
    for (Index i = 0; i < gradient.width; ++i) {
      gradient(row, i) = scale_.at_fraction((i + 0.5) / gradient.width);
    }
  }
  canvas.image(gradient, bar);
  ruler_.draw(canvas, bar);
  canvas.text(low_end_, {bar.left, top_centre.y});
  canvas.text(high_end_, {bar.right() - high_end_.size().width, top_centre.y});
}

Legend::Legend(const std::vector<LegendEntry>& entries, double room, double em)
    : em_(em), symbol_width_(0.8 * em) {
  if (entries.empty()) return;
  const auto is_line = [](const LegendEntry& entry) {
    return entry.symbol == LegendEntry::Symbol::line || entry.symbol == LegendEntry::Symbol::dashes;
  };
  if (std::ranges::any_of(entries, is_line)) symbol_width_ = 1.6 * em;
  const double indent = symbol_width_ + 0.35 * em;
  const double gap = em;
  std::vector<Size> sizes;
  for (const LegendEntry& entry : entries) {
    entries_.push_back({entry, {entry.name, 0.9 * em, room - indent}});
    sizes.push_back(entries_.back().text.size());
  }

  // A table, read row by row, with as many columns as fit.
  const Index count = std::ssize(entries);
  std::vector<double> lefts;
  for (Index rows = 1; rows <= count; ++rows) {
    const Index columns = divide_up(count, rows);
    lefts.assign(columns + 1, 0);
    for (Index column = 0; column < columns; ++column) {
      double widest = 0;
      for (Index i = column; i < count; i += columns) widest = std::max(widest, sizes[i].width);
      lefts[column + 1] = lefts[column] + indent + widest + gap;
    }
    if (lefts.back() - gap <= room) break;
  }
  size_.width = lefts.back() - gap;
  const Index columns = std::ssize(lefts) - 1;
  double top = 0;
  for (Index i = 0; i < count; ++i) {
    if (i % columns == 0) top = size_.height;
    entries_[i].top_left = {lefts[i % columns], top};
    size_.height = std::max(size_.height, top + std::max(sizes[i].height, em) + 0.15 * em);
  }
}

void Legend::draw(Canvas& canvas, Point top_centre) const {
  for (const auto& [entry, text, top_left] : entries_) {
    const double left = top_centre.x - size_.width / 2 + top_left.x;
    const double top = top_centre.y + top_left.y;
    const double middle = top + 0.53 * em_;
    if (entry.symbol == LegendEntry::Symbol::patch) {
      canvas.fill(Box{left, middle - 0.4 * em_, symbol_width_, 0.8 * em_}, entry.colour);
    } else if (entry.symbol == LegendEntry::Symbol::dot) {
      canvas.dots(std::array{Point{left + symbol_width_ / 2, middle}}, std::array{entry.colour},
                  0.28 * em_, 1);
    } else {
      const bool is_dashed = entry.symbol == LegendEntry::Symbol::dashes;
      canvas.stroke(std::array{Point{left, middle}, Point{left + symbol_width_, middle}},
                    {entry.colour, (is_dashed ? 0.08 : 0.16) * em_, is_dashed});
    }
    canvas.text(text, {left + symbol_width_ + 0.35 * em_, top});
  }
}

}  // namespace cortimap::drawing

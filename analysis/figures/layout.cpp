#include "analysis/figures/layout.hpp"

#include <algorithm>

#include "analysis/figures/marks.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap::drawing {
namespace {

constexpr double margin_em = 0.4;
constexpr double gap_em = 1;
constexpr double title_gap_em = 0.45;

void require_within(double value, double least, double most, std::string_view what) {
  if (value >= least && value <= most) return;
  throw Error("{} is {}, but must be from {} to {}", what, value, least, most);
}

/// The narrowest cell in which a panel still reads well.
double comfortable_width_em(const Panel& panel) {
  if (panel.aspect < 0.3) return 26;
  if (panel.border == Panel::Border::corner) return 17;
  return panel.x.is_shown && panel.aspect < 2 ? 12 : 9.5;
}

Index column_count(const Scene& scene, double room_em) {
  const Index count = std::ssize(scene.panels);
  const auto fitting = static_cast<Index>(room_em / comfortable_width_em(scene.panels.front()));
  if (scene.columns > 0 && scene.columns <= fitting + 1) return scene.columns;
  return divide_up(count, divide_up(count, std::max<Index>(fitting, 1)));
}

void draw_border(Canvas& canvas, Panel::Border border, const Box& window, double em) {
  if (border == Panel::Border::none) return;
  const Pen pen{ink, 0.06 * em};
  const Box box = window.grown(pen.width / 2);
  std::vector<Point> path{
      {box.left, box.top}, {box.left, box.bottom()}, {box.right(), box.bottom()}};
  if (border == Panel::Border::box)
    path.insert(path.end(), {{box.right(), box.top}, path[0], path[1]});
  canvas.stroke(path, pen);
}

void draw_centred(Canvas& canvas, const Text& text, Point top_centre, Colour colour = ink) {
  canvas.text(text, {top_centre.x - text.size().width / 2, top_centre.y}, colour);
}

}  // namespace

double page_width_pt(const FigureStyle& style, Index panel_count) {
  require_within(style.font_size_pt, 2, 100, "the font size in points");
  require_within(style.dpi, 20, 4800, "the dpi");
  const double usual_mm = std::clamp(65.0 * panel_count, 85.0, 180.0);
  const double width_mm =
      style.width_mm.value_or(usual_mm * std::max(1.0, style.font_size_pt / 10));
  require_within(width_mm, 10, 2000, "the width in mm");
  return width_mm * pt_per_mm;
}

Layout::Layout(const Scene& scene, const FigureStyle& style)
    : em_(style.font_size_pt),
      size_{page_width_pt(style, std::ssize(scene.panels) * (scene.is_crowded ? 3 : 1)),
            margin_em * em_},
      font_(style.font),
      legend_({}, room(), em_) {
  const UsingFont font(font_);
  legend_ = Legend(scene.legend, room(), em_);
  if (scene.panels.empty()) throw Error("there is nothing to draw");
  Index columns = column_count(scene, room() / em_);
  while (!fit_across(scene, columns)) {
    if (--columns > 0) continue;
    throw Error(
        "a width of {:.0f} mm leaves no room beside text of {} points; widen the figure or lower "
        "the font size",
        size_.width / pt_per_mm, em_);
  }

  // Gives the top of the next part, and makes the page that much longer.
  const auto append = [&](double height, double space_em) {
    if (height > 0) size_.height += height + space_em * em_;
    return size_.height - height;
  };
  if (!scene.title.empty()) size_.height += title_of(scene).size().height + 0.4 * em_;
  stack_rows(scene, columns);
  if (scene.scale) {
    const double centre = columns == 1 ? places_[0].window.centre().x : size_.width / 2;
    bar_.emplace(*scene.scale, columns == 1 ? places_[0].room : room(), em_);
    bar_top_ = {centre, append(bar_->height(), 0.7)};
  }
  legend_top_ = append(legend_.height(), 0.6);
  note_top_ = append(note_of(scene).size().height, 0.4);
  size_.height += margin_em * em_;
}

double Layout::room() const { return size_.width - 2 * margin_em * em_; }

Text Layout::title_of(const Scene& scene) const { return {scene.title, em_, room(), true}; }

Text Layout::note_of(const Scene& scene) const {
  return {join(scene.notes, " "), 0.85 * em_, room()};
}

/// Ticks depend on a window's size, which depends on the margins that the ticks need. So the
/// margins, which all panels share, grow until they suffice.
bool Layout::fit_across(const Scene& scene, Index columns) {
  const double pitch = (room() + gap_em * em_) / columns;
  const double cell = pitch - gap_em * em_;
  const double tallest = std::min({3 * cell, 1.05 * size_.width, std::max(1.05 * cell, 42 * em_)});
  double left = 0;
  double right = 0;
  for (bool has_grown = true; has_grown;) {
    const double available = cell - left - right;
    if (available < 3 * em_) return false;
    places_.clear();
    double needed_left = left;
    double needed_right = right;
    for (const Panel& panel : scene.panels) {
      const double height = std::min(available * panel.aspect, tallest);
      const double width = height / panel.aspect;
      const double centre =
          std::clamp(cell / 2, left + width / 2, left + std::max(width / 2, available - width / 2));
      const double text_room = 2 * std::min(centre, cell - centre);
      const double cell_left = margin_em * em_ + pitch * (std::ssize(places_) % columns);
      places_.push_back(
          {{cell_left + centre - width / 2, 0, width, height},
           Ruler(panel.y.as_read(), Ruler::Side::left, height, std::max(height, 4 * em_), em_),
           Ruler(panel.x.as_read(), Ruler::Side::bottom, width, text_room, em_),
           text_room});
      const Place& place = places_.back();
      needed_left = std::max({needed_left, place.left.depth(), place.bottom.overhang()});
      needed_right = std::max(needed_right, place.bottom.overhang());
    }
    has_grown = needed_left + needed_right > left + right + 0.1 * em_;
    left = needed_left;
    right = needed_right;
  }
  return true;
}

void Layout::stack_rows(const Scene& scene, Index columns) {
  const Index count = std::ssize(places_);
  for (Index first = 0; first < count; first += columns) {
    const Index end = std::min(first + columns, count);
    double above = 0;
    for (Index i = first; i < end; ++i) {
      const double title = Text{scene.panels[i].title, em_, places_[i].room}.size().height;
      above = std::max({above, title + title_gap_em * em_, places_[i].left.overhang()});
    }
    const double top = size_.height + above + (first > 0 ? gap_em * em_ : 0);
    for (Index i = first; i < end; ++i) {
      Place& place = places_[i];
      place.window.top = top;
      double bottom = place.window.bottom() + std::max(place.bottom.depth(), place.left.overhang());
      if (const auto& scale = scene.panels[i].scale) {
        place.bar_top = bottom + 0.4 * em_;
        bottom = place.bar_top + place.bar.emplace(*scale, place.room, em_).height();
      }
      size_.height = std::max(size_.height, bottom);
    }
  }
}

void Layout::draw(Canvas& canvas, const Scene& scene) const {
  const UsingFont font(font_);
  for (Index i = 0; i < std::ssize(places_); ++i)
    draw_marks(canvas, scene.panels.at(i), window(i), em_);
  draw_surround(canvas, scene);
}

void Layout::draw_surround(Canvas& canvas, const Scene& scene) const {
  const double middle = size_.width / 2;
  const Text heading = title_of(scene);
  const double over_panel = places_[0].window.centre().x;
  const bool fits_over_panel = places_.size() == 1 && heading.size().width <= places_[0].room;
  draw_centred(canvas, heading, {fits_over_panel ? over_panel : middle, margin_em * em_});
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Place& place = places_[i];
    const Panel& panel = scene.panels.at(i);
    const double centre = place.window.centre().x;
    const Text title{panel.title, em_, place.room};
    draw_centred(canvas, title,
                 {centre, place.window.top - title_gap_em * em_ - title.size().height});
    draw_border(canvas, panel.border, place.window, em_);
    place.left.draw(canvas, place.window);
    place.bottom.draw(canvas, place.window);
    if (place.bar) place.bar->draw(canvas, {centre, place.bar_top});
  }
  if (bar_) bar_->draw(canvas, bar_top_);
  legend_.draw(canvas, {middle, legend_top_});
  draw_centred(canvas, note_of(scene), {middle, note_top_}, faint_ink);
}

}  // namespace cortimap::drawing

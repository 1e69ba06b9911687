#pragma once

#include <optional>
#include <vector>

#include "analysis/figures/keys.hpp"
#include "analysis/figures/style.hpp"

namespace cortimap::drawing {

/// Throws where the style is not usable.
double page_width_pt(const FigureStyle& style, Index panel_count);

/// Where everything of a scene goes on a page of a given width; the height follows. It also serves
/// for other scenes that differ only in their marks, or by shorter titles.
class Layout {
 public:
  /// Throws where the page is too narrow for the font.
  Layout(const Scene& scene, const FigureStyle& style);

  Size size() const { return size_; }
  double em() const { return em_; }
  /// Where a panel's marks go.
  const Box& window(Index panel) const { return places_[panel].window; }

  void draw(Canvas& canvas, const Scene& scene) const;
  /// All but the marks.
  void draw_surround(Canvas& canvas, const Scene& scene) const;

 private:
  struct Place {
    Box window;
    Ruler left;
    Ruler bottom;
    double room = 0;  ///< for text that is centred on the window
    std::optional<ColourBar> bar;
    double bar_top = 0;
  };

  bool fit_across(const Scene& scene, Index columns);
  void stack_rows(const Scene& scene, Index columns);
  Text title_of(const Scene& scene) const;
  Text note_of(const Scene& scene) const;
  double room() const;

  double em_;
  Size size_;
  std::string font_;
  std::vector<Place> places_;
  std::optional<ColourBar> bar_;
  Point bar_top_;
  Legend legend_;
  double legend_top_ = 0;
  double note_top_ = 0;
};

}  // namespace cortimap::drawing

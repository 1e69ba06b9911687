#pragma once

#include <vector>

#include "analysis/figures/scene.hpp"

namespace cortimap::drawing {

// Keys lie below what they explain, centred and at most `room` wide.

class ColourBar {
 public:
  ColourBar(const ColourScale& scale, double room, double em);

  double height() const { return ends_height_ + thickness_ + ruler_.depth(); }
  void draw(Canvas& canvas, Point top_centre) const;

 private:
  ColourScale scale_;
  double length_;
  double thickness_;
  Ruler ruler_;
  Text low_end_;
  Text high_end_;
  double ends_height_ = 0;
};

class Legend {
 public:
  Legend(const std::vector<LegendEntry>& entries, double room, double em);

  double height() const { return size_.height; }
  void draw(Canvas& canvas, Point top_centre) const;

 private:
  struct Placed {
    LegendEntry entry;
    Text text;
    Point top_left;
  };

  double em_;
  double symbol_width_;
  std::vector<Placed> entries_;
  Size size_;
};

}  // namespace cortimap::drawing

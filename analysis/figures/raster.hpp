#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "analysis/figures/colours.hpp"

namespace cortimap::drawing {

/// Pixels, row after row from the top.
struct Raster {
  Index width = 0;
  Index height = 0;
  std::vector<Colour> pixels;

  Raster() = default;
  Raster(Index columns, Index rows) : width(columns), height(rows), pixels(columns * rows, paper) {}

  Colour& operator()(Index row, Index column) { return pixels[row * width + column]; }
  Colour operator()(Index row, Index column) const { return pixels[row * width + column]; }
};

/// Exact colours, and the resolution that gives the picture its size on paper.
std::string exact_png(const Raster& raster, double dpi);
/// At most 256 colours: several times quicker and smaller.
std::string palette_png(const Raster& raster);
/// An endless loop that rests on its last frame. `frame` is called from several threads.
std::string animated_gif(Index frame_count, const std::function<Raster(Index)>& frame);

}  // namespace cortimap::drawing

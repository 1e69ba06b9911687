#pragma once

#include <functional>
#include <string>

#include "analysis/figures/layout.hpp"

namespace cortimap::drawing {

/// The bytes of a PNG, SVG or PDF file.
std::string render(const Scene& scene, FigureFormat format, const FigureStyle& style);
/// Of any drawing on a page of this size.
std::string render(Size page, const Canvas::Painter& paint, FigureFormat format, double dpi);
/// `frame` is called from several threads. The last frame decides the layout.
std::string render_gif(Index frame_count, const std::function<Scene(Index)>& frame,
                       const FigureStyle& style);

// A web page lays windows over a surround, so that what never changes is drawn and stored once.

std::string surround_png(const Layout& layout, const Scene& scene, double dpi);
/// Whether the panel's window has one pixel for each cell, to be enlarged without smoothing.
bool is_pixelated(const Panel& panel);
std::string window_png(const Layout& layout, const Scene& scene, Index panel, double dpi);

}  // namespace cortimap::drawing

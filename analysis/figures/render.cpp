#include "analysis/figures/render.hpp"

#include "analysis/figures/marks.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

FigureFormat figure_format(const Path& output) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".png") return FigureFormat::png;
  if (extension == ".svg") return FigureFormat::svg;
  if (extension == ".pdf") return FigureFormat::pdf;
  if (extension == ".gif") return FigureFormat::gif;
  if (extension == ".csv") return FigureFormat::csv;
  throw Error("{}: a figure's file name must end in .png, .svg, .pdf, .gif or .csv",
              output.string());
}

namespace drawing {
namespace {

Box page_of(const Layout& layout) { return {0, 0, layout.size().width, layout.size().height}; }

Raster raster_of(const Layout& layout, const Scene& scene, double dpi) {
  return Canvas::raster(page_of(layout), dpi, Medium::pixels,
                        [&](Canvas& canvas) { layout.draw(canvas, scene); });
}

}  // namespace

std::string render(const Scene& scene, FigureFormat format, const FigureStyle& style) {
  const Layout layout(scene, style);
  return render(
      layout.size(), [&](Canvas& canvas) { layout.draw(canvas, scene); }, format, style.dpi);
}

std::string render(Size page, const Canvas::Painter& paint, FigureFormat format, double dpi) {
  const Box whole{0, 0, page.width, page.height};
  const auto on_paper = [&](Canvas& canvas) {
    canvas.fill(whole, paper);
    paint(canvas);
  };
  switch (format) {
    case FigureFormat::png:
      return exact_png(Canvas::raster(whole, dpi, Medium::pixels, paint), dpi);
    case FigureFormat::svg: return Canvas::svg(page, on_paper);
    case FigureFormat::pdf: return Canvas::pdf(page, on_paper);
    default: throw Error("this figure has no frames to animate; write it as .png, .svg or .pdf");
  }
}

std::string render_gif(Index frame_count, const std::function<Scene(Index)>& frame,
                       const FigureStyle& style) {
  const Layout layout(frame(frame_count - 1), style);
  return animated_gif(frame_count, [&](Index i) { return raster_of(layout, frame(i), style.dpi); });
}

std::string surround_png(const Layout& layout, const Scene& scene, double dpi) {
  return palette_png(Canvas::raster(page_of(layout), dpi, Medium::pixels,
                                    [&](Canvas& canvas) { layout.draw_surround(canvas, scene); }));
}

bool is_pixelated(const Panel& panel) {
  const Cells* cells = panel.marks.size() == 1 ? std::get_if<Cells>(panel.marks.data()) : nullptr;
  return cells != nullptr && !cells->is_hex && cells->texts.empty();
}

std::string window_png(const Layout& layout, const Scene& scene, Index panel, double dpi) {
  const Panel& shown = scene.panels.at(panel);
  if (is_pixelated(shown)) return palette_png(std::get<Cells>(shown.marks.front()).colours);
  const Box& window = layout.window(panel);
  return palette_png(Canvas::raster(window, dpi, Medium::draft, [&](Canvas& canvas) {
    draw_marks(canvas, shown, window, layout.em());
  }));
}

}  // namespace drawing
}  // namespace cortimap

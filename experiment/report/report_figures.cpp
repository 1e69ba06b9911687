#include "experiment/report/report_figures.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "analysis/figures/render.hpp"
#include "analysis/figures/views.hpp"
#include "experiment/report/page.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap::report {
namespace {

using drawing::Layout;
using drawing::Scene;

// A browser shows these widths at about 110 dpi, or twice that on a fine screen.
const FigureStyle figure_style{.width_mm = 80, .dpi = 220};
const FigureStyle wide_style{.width_mm = 180, .dpi = 220};
const FigureStyle curve_style{.width_mm = 60, .dpi = 220};
constexpr double frame_dpi = 190;

std::vector<std::string> windows_of(const Layout& layout, const Scene& scene, double dpi) {
  std::vector<std::string> addresses;
  addresses.reserve(scene.panels.size());
  for (Index i = 0; i < std::ssize(scene.panels); ++i) {
    addresses.push_back(page::png_address(window_png(layout, scene, i, dpi)));
  }
  return addresses;
}

/// The surround, with an image over each window and `overlay_html` over that.
std::string stage(const Layout& layout, const Scene& scene, const std::vector<std::string>& windows,
                  const std::string& description, std::string_view overlay_html = "") {
  std::string html = R"(<div class="stage">)";
  html += page::image(surround_png(layout, scene, figure_style.dpi), description);
  const auto [width, height] = layout.size();
  for (Index i = 0; i < std::ssize(windows); ++i) {
    const drawing::Box& box = layout.window(i);
    html += fmt::format(
        R"(<div class="window{}" style="left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%">)"
        R"(<img alt="" src="{}">{}</div>)",
        is_pixelated(scene.panels[i]) ? " pixelated" : "", 100 * box.left / width,
        100 * box.top / height, 100 * box.width / width, 100 * box.height / height, windows[i],
        overlay_html);
  }
  return html + "</div>";
}

std::string figure_element(std::string_view kind, const std::string& title,
                           const std::string& stage_html, const std::string& caption) {
  return fmt::format(
      "<figure class=\"{}\"><h3><span></span>{}</h3>\n{}\n<figcaption>{}</figcaption></figure>\n",
      kind, page::escaped(title), stage_html, page::escaped(caption));
}

const std::string& title_of(const Figure& figure) {
  return figure.title.empty() ? figure.name : figure.title;
}

/// The page gives the title, so the picture has none.
Scene untitled(const FigureView& view, const drawing::Extents& extents, const FigureStyle& style) {
  Scene scene = scene_of({view}, extents, style);
  scene.title.clear();
  return scene;
}

Index size_of(const Frame& frame) {
  Index bytes = 0;
  for (const std::string& window : frame.windows) bytes += std::ssize(window);
  return bytes;
}

/// Drops every other frame between the first and the last, as often as it takes.
void thin_out(std::vector<Frame>& frames, Index most_bytes) {
  while (frames.size() > 2 && std::transform_reduce(frames.begin(), frames.end(), Index{0},
                                                    std::plus{}, size_of) > most_bytes) {
    for (Index i = std::ssize(frames) - 2; i > 0; i -= 2) frames.erase(frames.begin() + i);
  }
}

}  // namespace

Animation animate(const RunLog& log, const Figure& figure, Index most_bytes) {
  std::vector<Step> steps = steps_of(log, figure);
  if (figure.kind == Figure::Kind::wiring) steps.resize(1);
  const drawing::Extents extents = drawing::extents_of({{&log, figure}});
  const auto scene_at = [&](Step step) {
    return untitled({&log, figure, step}, extents, figure_style);
  };
  const Scene last_scene = scene_at(steps.back());
  const bool is_wide = last_scene.panels.size() > 6 || last_scene.is_crowded;
  const Layout layout(last_scene, is_wide ? wide_style : figure_style);
  const auto frame_at = [&](Step step) {
    return Frame{step, windows_of(layout, scene_at(step), frame_dpi)};
  };

  const Frame last{steps.back(), windows_of(layout, last_scene, frame_dpi)};
  const std::string html =
      figure_element(is_wide ? "animated wide" : "animated", title_of(figure),
                     stage(layout, last_scene, last.windows, title_of(figure)), figure.caption);
  if (steps.size() == 1) return {html, {last}};

  const Frame first = frame_at(steps.front());
  constexpr Index most_frames = 250;
  const Index affordable = 2 * most_bytes / std::max<Index>(size_of(first) + size_of(last), 1);
  const Index count = std::min(std::clamp<Index>(affordable, 2, most_frames), std::ssize(steps));
  std::vector<Frame> frames(count);
  frames.front() = first;
  frames.back() = last;
  parallel_for(count - 2, [&](Index i) {
    frames[i + 1] = frame_at(steps[(i + 1) * (std::ssize(steps) - 1) / (count - 1)]);
  });
  // The frames at the ends gave only a guess at the size of those between.
  thin_out(frames, most_bytes * 5 / 4);
  return {html, std::move(frames)};
}

Curve draw_curve(const RunLog& log, const Measure& measure) {
  const Figure figure{
      .name = measure.name, .kind = Figure::Kind::curves, .measures = {measure.name}};
  Scene scene = untitled({&log, figure}, {}, curve_style);
  drawing::Panel& panel = scene.panels.front();
  panel.y.label = drawing::with_units("", measure.units);
  const Layout layout(scene, curve_style);
  const std::string picture = stage(layout, scene, windows_of(layout, scene, curve_style.dpi),
                                    measure.long_name, R"(<div class="cursor"></div>)");
  Curve curve{figure_element("curve", measure.name, picture, measure.long_name)};
  for (const Step step : log.steps())
    curve.cursor.push_back(100 * panel.x.fraction(static_cast<double>(step)));
  return curve;
}

}  // namespace cortimap::report

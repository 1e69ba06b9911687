#include <cmath>
#include <set>

#include "analysis/figures/chart.hpp"
#include "analysis/figures/layout.hpp"
#include "analysis/figures/marks.hpp"
#include "tests/support/catch.hpp"

namespace cortimap::drawing {
namespace {

double luminance(Colour colour) {
  return 0.21 * red(colour) + 0.72 * green(colour) + 0.07 * blue(colour);
}

TEST_CASE("colour maps rise, centre and wrap as their kinds should", "[figures]") {
  for (int tenth = 0; tenth < 10; ++tenth) {
    CHECK(luminance(map_colour(Colours::sequential, tenth / 10.0)) <
          luminance(map_colour(Colours::sequential, (tenth + 1) / 10.0)));
  }
  const Colour centre = map_colour(Colours::diverging, 0.5);
  CHECK(red(centre) == blue(centre));
  CHECK(map_colour(Colours::cyclic, 1.25) == map_colour(Colours::cyclic, 0.25));
  CHECK(map_colour(Colours::grey, 7) == map_colour(Colours::grey, 1));
  CHECK(map_colour(Colours::sequential, undefined) == paper);

  std::set<Colour> categories;
  for (Index i = 0; i < category_colour_count; ++i) categories.insert(category_colour(i));
  CHECK(std::ssize(categories) == category_colour_count);
}

TEST_CASE("hexagons drawn quickly lie where the exact ones do", "[figures]") {
  Cells cells{Raster(5, 4), true};
  for (Index i = 0; i < 20; ++i) cells.colours.pixels[i] = category_colour(i);
  const Panel panel = panel_of(cells);
  const Box box{0, 0, 400, 400 * panel.aspect};
  const auto drawn = [&](Medium medium) {
    return Canvas::raster(box, 144, medium,
                          [&](Canvas& canvas) { draw_marks(canvas, panel, box, 8); });
  };
  const Raster quick = drawn(Medium::draft);
  const Raster exact = drawn(Medium::pixels);
  Index same = 0;
  for (std::size_t i = 0; i < exact.pixels.size(); ++i)
    same += (quick.pixels[i] & paper) == (exact.pixels[i] & paper);
  CHECK(share(same, std::ssize(exact.pixels)) > 0.96);  // the rest are smoothed edges
}

TEST_CASE("text is never read as markup", "[figures]") {
  CHECK(Text{"<b>a</b>", 8}.size().width > 4 * Text{"a", 8}.size().width);
  CHECK(valid_utf8("a\xff") == "a\uFFFD");
}

TEST_CASE("many panels wrap into rows that do not overlap", "[figures]") {
  const Scene scene{.panels = std::vector(14, panel_of({Raster(8, 8)}))};
  const Layout layout(scene, {});
  CHECK(layout.window(13).top > layout.window(0).bottom());
  for (Index i = 0; i < 14; ++i) {
    CHECK(layout.window(i).right() < layout.size().width);
    for (Index j = 0; j < i; ++j) CHECK_FALSE(layout.window(i).overlaps(layout.window(j).grown(8)));
  }
}

TEST_CASE("a chart of plain numbers spans them all and writes them as CSV", "[figures]") {
  const Chart chart{.y_label = "width",
                    .categories = {"off", "on"},
                    .series = {{"rule", {0, 1}, {2, undefined}, {1, 3}, {2.5, 4}, {{1, -6}}}},
                    .limits = {{"limit", 9}}};
  const Scene scene = scene_of({chart});
  CHECK(scene.panels.at(0).y.range.low < -6);
  CHECK(scene.panels.at(0).y.range.high > 9);
  CHECK(scene.legend.size() == 2);
  CHECK(render_charts({chart}, FigureFormat::csv) ==
        "chart,series,x,mean,low,high,point\n"
        "width,rule,off,2,1,2.5,\nwidth,rule,on,,3,4,\nwidth,rule,on,,,,-6\n");
  CHECK(render_charts({chart}, FigureFormat::png).starts_with("\x89PNG"));
}

TEST_CASE("extreme numbers are drawn", "[figures]") {
  const double value = GENERATE(0.0, 1e-310, 1e-20, -3e15, 1.7e308, HUGE_VAL, undefined);
  const double other = GENERATE(-1.0, 1.0, 1 + 1e-8);
  const Chart chart{.series = {{"", {value, other * value}, {other * value, value}}}};
  CHECK_NOTHROW(render_charts({chart}, FigureFormat::png, {.dpi = 30}));
}

}  // namespace
}  // namespace cortimap::drawing

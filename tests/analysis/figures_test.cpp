#include <algorithm>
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
  const auto drawn_in = [&](Medium medium) {
    return Canvas::raster(box, 144, medium,
                          [&](Canvas& canvas) { draw_marks(canvas, panel, box, 8); });
  };
  const Raster quick = drawn_in(Medium::draft);
  const Raster exact = drawn_in(Medium::pixels);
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

Raster drawn(const Scene& scene) {
  const Layout layout(scene, {});
  return Canvas::raster({0, 0, layout.size().width, layout.size().height}, 100, Medium::pixels,
                        [&](Canvas& canvas) { layout.draw(canvas, scene); });
}

TEST_CASE("an axis of 26 classes names each of them", "[figures]") {
  std::vector<std::string> names;
  for (char letter = 'A'; letter <= 'Z'; ++letter) names.emplace_back(1, letter);
  Scene scene{.panels = {panel_of({Raster(26, 26)})}};
  scene.panels[0].x.named_ticks = scene.panels[0].y.named_ticks = category_ticks(names);
  scene.panels[0].y.label = "true label";
  const Raster before = drawn(scene);
  (scene.panels[0].*GENERATE(&Panel::x, &Panel::y)).named_ticks[1].label = "P";
  CHECK_FALSE(std::ranges::equal(drawn(scene).pixels, before.pixels));
}

TEST_CASE("a hexagonal sheet has no tick past its last column", "[figures]") {
  Scene scene{.panels = {panel_of({Raster(2, 2), true})}};
  const Raster automatic = drawn(scene);
  scene.panels[0].x.named_ticks = category_ticks({"0", "1"});
  CHECK(std::ranges::equal(drawn(scene).pixels, automatic.pixels));
}

TEST_CASE("cells show their texts only where those fit", "[figures]") {
  const Index side = GENERATE(3, 60);
  Cells cells{Raster(side, side)};
  const Raster plain = drawn({.panels = {panel_of(cells)}});
  cells.texts.assign(side * side, "123");
  CHECK(std::ranges::equal(drawn({.panels = {panel_of(cells)}}).pixels, plain.pixels) ==
        (side == 60));
}

TEST_CASE("a number has the decimals that its range calls for", "[figures]") {
  CHECK(number_within(5.827e-05, {0, 1}) == "0");
  CHECK(number_within(-1e-9, {0, 1}) == "0");
  CHECK(number_within(-0.6065, {-1, 1}) == "−0.61");
  CHECK(number_within(12345, {0, 20000}) == "12345");
}

TEST_CASE("a crowded scene takes the width of a page", "[figures]") {
  const Scene scene{.panels = {panel_of({Raster(8, 8)})}, .is_crowded = true};
  CHECK(Layout(scene, {}).size().width == 180 * pt_per_mm);
  CHECK(Layout(scene, {.width_mm = 85}).size().width == 85 * pt_per_mm);
}

TEST_CASE("phases that overlap keep their own colours", "[figures]") {
  const double second_begins = GENERATE(1.0, 2.0);
  const Scene scene = scene_of({{.series = {{"", {0, 3}, {0, 1}}},
                                 .spans = {{"first", 0, 2}, {"second", second_begins, 3}}}});
  const auto outline = [&](int span) {
    return std::get<Area>(scene.panels[0].marks[span]).outline;
  };
  CHECK((outline(1)[2].y <= outline(0)[0].y) == (second_begins < 2));
}

TEST_CASE("a chart of zeros has no negative ticks, and shows equal points apart", "[figures]") {
  const Scene scene =
      scene_of({{.categories = {"on"}, .series = {{"", {0}, {0}, {}, {}, {{0, 0}, {0, 0}}}}}});
  CHECK(scene.panels[0].y.range.low > -0.1);
  const std::vector<Point>& points = std::get<Dots>(scene.panels[0].marks.at(1)).centres;
  CHECK(std::abs(points.at(0).x - points.at(1).x) > 0.05);
}

TEST_CASE("extreme numbers are drawn", "[figures]") {
  const double value = GENERATE(0.0, 1e-310, 1e-20, -3e15, 1.7e308, HUGE_VAL, undefined);
  const double other = GENERATE(-1.0, 1.0, 1 + 1e-8);
  const Chart chart{.series = {{"", {value, other * value}, {other * value, value}}}};
  CHECK_NOTHROW(render_charts({chart}, FigureFormat::png, {.dpi = 30}));
}

}  // namespace
}  // namespace cortimap::drawing

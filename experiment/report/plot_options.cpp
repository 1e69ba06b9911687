#include <algorithm>
#include <charconv>

#include "experiment/report/plot.hpp"
#include "sim/config/schema.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

drawing::Colour colour_from(const std::string& text) {
  drawing::Colour colour = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 7 || text[0] != '#' ||
      std::from_chars(text.data() + 1, end, colour, 16).ptr != end)
    throw Error("'{}' is not a colour; write one as #rrggbb", text);
  return colour;
}

}  // namespace

void PlotRequest::declare(const Schema& schema) {
  schema.add("figure", figure, "A figure, a measure or a map of the log, if not its first figure.");
  schema.add("step", steps, Range::at_least(0), "The snapshots to draw, if not the last.");
  schema.add("title", restyling.title, "The figure's title.");
  schema.add("names", titles, "What each log is called, if not by its file.");
  schema.add("x_label", restyling.x_label, "The label of the horizontal axis.");
  schema.add("y_label", restyling.y_label, "The label of the vertical axis.");
  schema.add("colour_label", restyling.colour_label, "The label of the colour bar.");
  schema.add("x_range", restyling.x_range, "The ends of the horizontal axis.");
  schema.add("y_range", restyling.y_range, "The ends of the vertical axis.");
  schema.add("range", range, "The ends of the colour scale.");
  schema.add("colours", colours, "The name of a colour map, or a list of colours as #rrggbb.");
  schema.add("contours", contours, "Another map, whose contours are drawn over this one.");
  schema.add("levels", levels, "The values that those contours follow.");
  schema.add("highlight", highlight, "Another map. The colours fade where it is small.");
  schema.add("side_mm", side_mm, Range::above(0), "The map's width in millimetres.");
  schema.add("axes", restyling.has_axes, "Whether the axes have numbers and labels.");
  schema.add("aspect", restyling.aspect, Range::at_least(0.05).at_most(20),
             "A panel's height over its width.");
  schema.add("over_time", over_time, "For a sweep: chart the mean of a measure against the step.");
  schema.add("heat_map", heat_map,
             "For a sweep of two keys: show the mean of a measure by colour.");
}

void PlotRequest::declare_page(const Schema& schema) {
  schema.add("width_mm", width_mm, Range::above(0), "The width of the whole picture.");
  schema.add("dpi", dpi, Range::above(0), "Pixels per inch of a PNG or GIF.");
  schema.add("font_size_pt", font_size_pt, Range::above(0), "The size of the text.");
  schema.add("font", font, "A font family that is installed.");
}

void PlotRequest::recolour(Figure& shown) const {
  if (!range.empty()) shown.range = range;
  if (colours.empty()) return;
  shown.reverses_colours = false;
  if (colours.size() > 1) {
    shown.own_colours.resize(colours.size());
    std::ranges::transform(colours, shown.own_colours.begin(), colour_from);
    return;
  }
  const std::vector<std::string> names{"sequential", "diverging", "cyclic", "grey", "brightness"};
  const auto found = std::ranges::find(names, colours.front());
  if (found == names.end()) {
    throw Error("there is no colour map '{}'; give one of {}, or two or more colours as #rrggbb",
                colours.front(), join(names, ", "));
  }
  shown.colours = static_cast<Colours>(found - names.begin());
}

}  // namespace cortimap

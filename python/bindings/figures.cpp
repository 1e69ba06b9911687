#include "experiment/report/panels.hpp"
#include "python/bindings/conversions.hpp"
#include "python/bindings/waiting.hpp"
#include "sim/config/schema.hpp"

namespace cortimap::drawing {
namespace {

namespace nb = nanobind;
using python::to_numpy;

nb::object points_of(const std::vector<Point>& points) {
  std::vector<double> numbers;
  for (const Point point : points) numbers.insert(numbers.end(), {point.x, point.y});
  return to_numpy(std::move(numbers), {points.size(), 2});
}

/// Each mark as a tuple that starts with its kind, for cortimap/_matplotlib.py.
struct MarkAsTuple {
  const Panel* panel;

  nb::tuple operator()(const Cells& cells) const {
    const std::vector<std::size_t> shape{static_cast<std::size_t>(cells.colours.height),
                                         static_cast<std::size_t>(cells.colours.width)};
    return nb::make_tuple("cells", to_numpy(cells.colours.pixels, shape), cells.is_hex,
                          cells.texts);
  }
  nb::tuple operator()(const Lines& lines) const {
    nb::list paths;
    for (const std::vector<Point>& path : lines.paths) paths.append(points_of(path));
    return nb::make_tuple("lines", paths, lines.pen.colour, lines.pen.width, lines.pen.is_dashed);
  }
  nb::tuple operator()(const Area& area) const {
    return nb::make_tuple("area", points_of(area.outline), area.colour, area.opacity);
  }
  nb::tuple operator()(const Dots& dots) const {
    return nb::make_tuple("dots", points_of(dots.centres), dots.colours, dots.radius, dots.opacity);
  }
  nb::tuple operator()(const Arrows& arrows) const {
    std::vector<Point> ends;
    for (const auto& [from, to] : arrows.from_to) ends.insert(ends.end(), {from, to});
    return nb::make_tuple("arrows", points_of(ends), arrows.pen.colour, arrows.pen.width);
  }
  nb::tuple operator()(const Names& names) const {
    nb::list items;
    for (const auto& [place, words] : names.items)
      items.append(nb::make_tuple(place.x, place.y, valid_utf8(words)));
    return nb::make_tuple("names", items, names.is_beside);
  }
  nb::tuple operator()(const Label& label) const {
    return nb::make_tuple("label", label.centre.x, label.centre.y, valid_utf8(label.words),
                          label.is_turned, label.ground);
  }
  nb::tuple operator()(const ScaleBar& /*bar*/) const {
    return nb::make_tuple("scale_bar", ScaleBar::length_mm(panel->x));
  }
};

nb::dict axis_as_dict(const Axis& axis) {
  nb::dict found;
  nb::list ticks;
  for (const Tick& tick : axis.named_ticks)
    ticks.append(nb::make_tuple(tick.value, valid_utf8(tick.label)));
  found["range"] = std::pair(axis.range.low, axis.range.high);
  found["label"] = valid_utf8(axis.label);
  found["is_shown"] = axis.is_shown;
  found["is_reversed"] = axis.is_reversed;
  found["logarithmic_above"] = axis.logarithmic_above;
  found["ticks"] = ticks;
  found["origin"] = axis.origin;
  found["unit"] = axis.unit;
  return found;
}

nb::dict panel_as_dict(const Scene& scene, const Panel& panel) {
  nb::dict found;
  nb::list marks;
  for (const Mark& mark : panel.marks) marks.append(std::visit(MarkAsTuple{&panel}, mark));
  found["title"] =
      valid_utf8(scene.panels.size() == 1 && !scene.title.empty() ? scene.title : panel.title);
  found["x"] = axis_as_dict(panel.x);
  found["y"] = axis_as_dict(panel.y);
  found["aspect"] = panel.aspect;
  found["border"] = std::array{"none", "corner", "box"}.at(static_cast<std::size_t>(panel.border));
  found["marks"] = marks;
  const bool is_last = &panel == &scene.panels.back();
  if (const auto& scale = panel.scale || !is_last ? panel.scale : scene.scale) {
    std::vector<Colour> colours(255);
    for (Index i = 0; i < std::ssize(colours); ++i)
      colours[i] = scale->at_fraction(share(2 * i + 1, 2 * std::ssize(colours)));
    found["scale"] = nb::make_tuple(axis_as_dict(scale->axis), colours, scale->ends);
  }
  nb::list legend;
  for (const auto& [name, colour, symbol] : is_last ? scene.legend : std::vector<LegendEntry>())
    legend.append(nb::make_tuple(
        valid_utf8(name), colour,
        std::array{"patch", "dot", "line", "dashes"}.at(static_cast<std::size_t>(symbol))));
  found["legend"] = legend;
  return found;
}

}  // namespace
}  // namespace cortimap::drawing

namespace cortimap::python {
namespace {

/// From (paths, recordings, keys). It draws the recordings, or if there are none the paths.
PlotRequest request_from(nb::handle figure) {
  PlotRequest request{.logs = nb::cast<std::vector<Path>>(figure[0]),
                      .recordings = nb::cast<std::vector<const Recording*>>(figure[1])};
  const Schema schema(to_value(figure[2], "plot"));
  request.declare(schema);
  request.declare_page(schema);
  schema.reject_unknown_keys();
  return request;
}

}  // namespace

void bind_figures(nb::module_& module) {
  module.def("check_figure", [](nb::handle figure) { request_from(figure); });
  module.def("plot", [](nb::handle figure, const Path& output) {
    PlotRequest request = request_from(figure);
    request.output = output;
    return to_bytes(result_of([&](Watch&) { return plotted_runs_or_sweep(request); }));
  });
  module.def("plot_panels", [](nb::handle figures, const std::vector<Index>& spans, nb::handle keys,
                               const Path& output) {
    PanelsRequest request;
    const Schema schema(to_value(keys, "panels"));
    request.declare_page(schema);
    schema.reject_unknown_keys();
    request.page.output = output;
    for (const nb::handle figure : figures)
      request.panels.push_back({request_from(figure), spans.at(request.panels.size())});
    return to_bytes(result_of([&](Watch&) { return request.plotted(); }));
  });
  module.def("panels_of", [](nb::handle figure) {
    const PlotRequest request = request_from(figure);
    const drawing::Scene scene = result_of([&](Watch&) { return scene_of_runs_or_sweep(request); });
    nb::list panels;
    for (const drawing::Panel& panel : scene.panels)
      panels.append(drawing::panel_as_dict(scene, panel));
    return panels;
  });
}

}  // namespace cortimap::python

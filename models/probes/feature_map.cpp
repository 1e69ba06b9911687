#include "models/probes/feature_map.hpp"

#include <algorithm>
#include <numbers>

#include "analysis/figures/cortical_map_figures.hpp"
#include "analysis/measures/cortical_map.hpp"
#include "analysis/measures/ocular_dominance.hpp"
#include "analysis/measures/orientation_map.hpp"
#include "analysis/measures/preference.hpp"
#include "analysis/measures/statistics.hpp"
#include "models/catalogue.hpp"
#include "models/coordinates.hpp"

namespace cortimap {
namespace {

struct OrientationProbe : FeatureMapProbe {
  using Parameters = OrientationParameters;
  using FeatureMapProbe::FeatureMapProbe;
};

bool is_orientation(const FeatureAxis& axis) { return axis.feature->name == "orientation"; }

/// Pinwheels and spectra need square pixels.
bool is_plain_sheet(const Lattice& lattice) {
  return lattice.axes() == 2 && !lattice.is_hex() && std::ranges::min(lattice.shape()) > 1;
}

Dimension gratings_of(const FeatureAxis& axis) {
  std::vector<std::string> labels;
  labels.reserve(axis.values.size());
  for (const double degrees : axis.values) labels.push_back(fmt::format("{:g}", degrees));
  return Dimension::labelled("grating", std::move(labels));
}

FeatureAxis read_axis(const Schema& vary, const std::string& name) {
  const PatternFeature& feature = PatternFeature::named(name);
  if (feature.period > 0) {
    Index count = 8;
    vary.add(name, count, Range::at_least(3).at_most(360), "");
    return FeatureAxis::evenly(name, count);
  }
  FeatureAxis axis{&feature};
  vary.add(name, axis.values, "");
  if (axis.values.size() < 2) vary.reject(name, "a list of two values or more");
  return axis;
}

void observe_territories(const Field& orientation, Snapshot& snapshot) {
  constexpr Index sectors = 4;
  std::array<Index, sectors> counts{};
  const std::vector<float> angles = preferences(orientation);
  for (std::size_t unit = 0; unit < angles.size(); ++unit) {
    if (has_preference(orientation[unit]))
      ++counts[std::lround(angles[unit] / std::numbers::pi * sectors) % sectors];
  }
  for (Index i = 0; i < sectors; ++i) {
    const Index angle = 180 * i / sectors;
    snapshot.measures.push_back(
        {fmt::format("territory_{}", angle), share(counts[i], std::ssize(angles)),
         fmt::format("share of units that prefer {} +- 22.5 degrees", angle)});
  }
}

void observe_feature(const FeatureAxis& axis, const Matrix& peaks, const Lattice& window,
                     Snapshot& snapshot) {
  const auto& [name, units, period, set] = *axis.feature;
  const FeaturePreference found(peaks, axis.values, period);
  snapshot.measures.push_back(
      {name + "_selectivity", mean(found.selectivity), "mean selectivity for " + name});
  snapshot.maps.push_back(
      {name, window.dimensions(), found.preference, "preferred " + name, units});
  snapshot.maps.push_back(
      {name + "_selectivity", window.dimensions(), found.selectivity, "selectivity for " + name});
}

}  // namespace

SheetPlaces sampled_places(const ProbedSheet& probed) {
  SheetPlaces places;
  for (const int axis : {row_axis, column_axis}) {
    for (Index i = 0; i < sampled_along_a_side; ++i)
      places[axis].push_back(probed.margin(axis) + sampled_place(i, probed.window.extent()[axis]));
  }
  return places;
}

void FeatureMapProbe::Parameters::declare(const Schema& schema) {
  sheet.declare(schema);
  const std::vector<std::string> known = names_of(PatternFeature::all());
  Value vary{Value::Entries{{"orientation", {Index{8}}}, {"phase", {Index{8}}}}};
  schema.add(
      "vary", vary,
      fmt::format(
          "The features that are varied and mapped, from {}: a number of steps for an "
          "angle, or else a list of values, as {{ orientation = 8, frequency = [1, 2, 4] }}.",
          join(known, ", ")));
  for (const std::string& name : names_of(vary.entries())) {
    if (std::ranges::count(known, name) == 0)
      throw ConfigError(vary.where, "'{}' has no feature '{}'{}", schema.dotted("vary"), name,
                        suggestion(name, known));
    axes.push_back(read_axis(schema.section("vary").apart(), name));
  }
  if (axes.empty()) schema.reject("vary", "a table with at least one feature");
  mapped = std::ssize(axes);

  const Schema table =
      schema.section("pattern").with_defaults({{"count", {Index{1}}},
                                               {"position", {Value::List{{0.0}, {0.0}}}},
                                               {"orientation_degrees", {0.0}},
                                               {"phase_degrees", {0.0}}});
  const std::size_t first_key = schema.declarations().size();
  pattern = choose_kind(table, "kind", pattern_kinds(), "gratings", "The pattern that is shown.")
                .declare(table);
  for (const FeatureAxis& axis : axes) {
    const std::string& name = axis.feature->name;
    const std::string key = name == "x" || name == "y" ? "position" : name;
    const auto sets_it = [&](const Declaration& declared) {
      return declared.key.back().starts_with(key);
    };
    if (std::ranges::none_of(std::span(schema.declarations()).subspan(first_key), sets_it))
      lacking = name;
  }
}

void FeatureMapProbe::OrientationParameters::declare(const Schema& schema) {
  Index orientations = 8;
  Index phases = 8;
  frequency = Scene().frequency;
  sheet.declare(schema);
  schema.add("frequency", frequency, Range::above(0),
             "The test gratings' cycles per unit of length.");
  schema.add("orientations", orientations, Range::at_least(4).at_most(180),
             "How many orientations of grating are shown.");
  schema.add("phases", phases, Range::at_least(1).at_most(360),
             "How many phases are shown of each orientation.");
  axes = {FeatureAxis::evenly("orientation", orientations), FeatureAxis::evenly("phase", phases)};
  mapped = 1;
  pattern = {[](Context& context) {
    return plain_pattern("gratings", context.surface.value_or(InputSpace{}));
  }};
}

FeatureMapProbe::FeatureMapProbe(const Parameters& parameters, Context& context)
    : parameters_(parameters), pattern_(parameters.pattern(context)), scene_(pattern_->scene()) {
  scene_.frequency = parameters.frequency.value_or(scene_.frequency);
  if (!parameters.lacking.empty())
    throw ParameterError(parameters.sheet.table + "vary",
                         "has {}, which this kind of pattern lacks", parameters.lacking);
  for (const FeatureAxis& axis : parameters.axes) {
    if (!maps_eyes() && (axis.feature->name == "eye" || axis.feature->name == "disparity"))
      throw ParameterError(parameters.sheet.table + "vary", "has {}, which needs two eyes",
                           axis.feature->name);
  }
}

void FeatureMapProbe::observe_orientation(const Model& model, const ProbedSheet& probed,
                                          const Matrix& peaks, const ObservationTime& when,
                                          Snapshot& snapshot) const {
  const Lattice& window = probed.window;
  CorticalMap map{window.dimensions(),
                  window.periodic()[row_axis] && window.periodic()[column_axis],
                  orientation_field(peaks)};
  if (maps_eyes()) {
    std::vector<FeatureAxis> axes = parameters_.axes;
    axes.push_back({&PatternFeature::named("eye"), {-1, 1}});
    const Matrix best = peaks_along(sweep_responses(model, probed, *pattern_, scene_, axes), axes,
                                    std::ssize(axes) - 1);
    Matrix by_unit(best.columns, 2);
    for (Index i = 0; i < 2 * best.columns; ++i) by_unit.values[i] = best(i % 2, i / 2);
    map.ocularity = ocularity(by_unit);
  }
  observe_cortical_map(map, when.baseline, snapshot);
  observe_territories(map.orientation, snapshot);

  const auto [layers, rows, columns] = window.extent();
  std::vector<float> curves;
  for (Index orientation = 0; orientation < peaks.rows; ++orientation) {
    for (Index i = 0; i < sampled_along_a_side; ++i)
      curves.push_back(peaks(orientation, rows / 2 * columns + sampled_place(i, columns)));
  }
  snapshot.maps.push_back({"tuning",
                           {gratings_of(*std::ranges::find_if(parameters_.axes, is_orientation)),
                            {"sampled_column", sampled_along_a_side}},
                           curves,
                           probed.request.is_settled ? "peak response" : "peak drive"});
}

Snapshot FeatureMapProbe::observe(const Model& model, const ObservationTime& when) const {
  const ProbedSheet probed(parameters_.sheet, model);
  const std::vector<FeatureAxis>& axes = parameters_.axes;
  const Matrix responses = sweep_responses(model, probed, *pattern_, scene_, axes);
  Snapshot snapshot;
  for (Index i = 0; i < parameters_.mapped; ++i) {
    const Matrix peaks = peaks_along(responses, axes, i);
    if (is_orientation(axes[i]) && is_plain_sheet(probed.window)) {
      observe_orientation(model, probed, peaks, when, snapshot);
    } else {
      observe_feature(axes[i], peaks, probed.window, snapshot);
    }
  }
  return snapshot;
}

Arrays FeatureMapProbe::inputs() const {
  const auto axis = std::ranges::find_if(parameters_.axes, is_orientation);
  if (axis == parameters_.axes.end()) return {};
  return {{"grating_degrees",
           {gratings_of(*axis)},
           axis->values,
           "orientation of the grating",
           "degrees"}};
}

Arrays FeatureMapProbe::coordinates(const Model& model) const {
  const ProbedSheet probed(parameters_.sheet, model);
  if (!probed.sheet.geometry) return lattice_coordinates(probed.window);
  const SheetGeometry& sheet = *probed.sheet.geometry;
  return sheet_coordinates(sheet, "", central_places(sheet, probed.window)) +
         sheet_coordinates(sheet, "sampled_", sampled_places(probed));
}

std::vector<Figure> FeatureMapProbe::figures(const Model& model) const {
  const Lattice window = ProbedSheet(parameters_.sheet, model).window;
  std::vector<Figure> figures;
  for (const FeatureAxis& axis : std::span(parameters_.axes).first(parameters_.mapped)) {
    const auto& [name, units, period, set] = *axis.feature;
    if (is_orientation(axis) && is_plain_sheet(window)) {
      std::ranges::move(cortical_map_figures(maps_eyes()), std::back_inserter(figures));
      figures.push_back(
          {.name = "tuning",
           .kind = Figure::Kind::profile,
           .title = "Tuning curves",
           .caption =
               "The largest response to each orientation, for units across the middle of the map.",
           .array = "maps/tuning",
           .x = "inputs/grating_degrees"});
      continue;
    }
    const auto [low, high] = std::ranges::minmax(axis.values);
    figures.push_back(
        on(window, {.name = name,
                    .title = "Preferred " + name,
                    .caption = "The mean of the values that were shown, weighted by each unit's "
                               "responses. A silent unit is blank.",
                    .array = "maps/" + name,
                    .colours = period > 0 ? Colours::cyclic : Colours::sequential,
                    .range = period > 0 ? std::vector{0.0, period} : std::vector{low, high}}));
    figures.push_back(on(window, {.name = name + "_selectivity",
                                  .title = "Selectivity for " + name,
                                  .caption = "From 0, for a unit that responds alike to every "
                                             "value, to 1, for one that responds to one alone.",
                                  .array = "maps/" + name + "_selectivity",
                                  .scales_from_zero = true}));
  }
  return figures;
}

Kind<Probe> feature_map_probe() {
  return Kind<Probe>::of<FeatureMapProbe>(
      "features", "Maps of preference and selectivity for any features of a pattern");
}

Kind<Probe> orientation_probe() {
  return Kind<Probe>::of<OrientationProbe>(
      "orientation", "The orientation map by gratings, with its pinwheels and spacing");
}

}  // namespace cortimap

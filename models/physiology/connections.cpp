#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/measures/preference.hpp"
#include "models/catalogue.hpp"
#include "models/physiology/chosen_units.hpp"
#include "models/probes/feature_map.hpp"

namespace cortimap {
namespace {

constexpr Index difference_bins = 6;

/// Near units prefer like values in any smooth map, and have the strongest weights in any Gaussian
/// field. So each weight is held against the mean of all that span the same offset on the sheet.
class WeightByDifference {
 public:
  explicit WeightByDifference(Index offsets)
      : sums_(offsets * difference_bins), counts_(sums_.size()) {}

  void add(Index offset, Index bin, double weight) {
    sums_[offset * difference_bins + bin] += std::abs(weight);
    ++counts_[offset * difference_bins + bin];
  }

  /// The weight in these bins, over what their connections' offsets would lead one to expect.
  double relative(Index first_bin, Index bins) const {
    const auto total = [](const std::vector<double>& values, std::size_t first, Index count) {
      const auto part = std::span(values).subspan(first, count);
      return std::reduce(part.begin(), part.end());
    };
    double found = 0;
    double expected = 0;
    for (std::size_t first = 0; first < sums_.size(); first += difference_bins) {
      const double count = total(counts_, first, difference_bins);
      if (count == 0) continue;
      found += total(sums_, first + first_bin, bins);
      expected +=
          total(counts_, first + first_bin, bins) * total(sums_, first, difference_bins) / count;
    }
    return expected > 0 ? found / expected : undefined;
  }

 private:
  std::vector<double> sums_;  ///< offset x bin
  std::vector<double> counts_;
};

/// One unit's connections over a map, as a tracer shows them, and what they join across all units.
class ConnectionProbe : public Probe {
 public:
  struct Parameters {
    ProbedSheet::Parameters sheet;
    std::string projection;
    ChosenUnits unit;
    TestPattern test;

    void declare(const Schema& schema) {
      sheet.declare(schema.with_defaults(ProbedSheet::Parameters::defaults_in(schema.config())));
      schema.add(
          "projection", projection,
          "A projection to the sheet from one that responds. By default the first that learns.");
      unit.declare(schema, "unit", 1, 1,
                   "The unit whose connections are drawn, as [row, column] within the window.");
      test.declare(schema, {{"orientation", {Index{8}}}, {"phase", {Index{8}}}},
                   "The features that are varied, of which the first is mapped");
    }
  };

  ConnectionProbe(const Parameters& parameters, Context& context)
      : parameters_(parameters), pattern_(parameters.test.build(context)) {}

  Snapshot observe(const Model& model, const ObservationTime& /*when*/) const override {
    const Ends ends = ends_in(model);
    const std::vector<Index> chosen = parameters_.unit.in(ends.target);
    if (chosen.size() > 1)
      throw ParameterError(parameters_.sheet.table + "unit", "must be one unit");
    const std::vector<double> own = preferences(model, ends.target);
    const std::vector<double> theirs = ends.is_lateral() ? own : preferences(model, ends.source);
    const WeightByDifference joined = weigh(model, ends, own, theirs);

    const std::vector<float> all =
        model.connections(ends.name, ends.target.unit_of_sheet(chosen.front()));
    std::vector<float> weights(ends.source.window.units());
    for (Index i = 0; i < std::ssize(weights); ++i) weights[i] = all[ends.source.unit_of_sheet(i)];
    std::vector<double> curve(difference_bins);
    for (Index bin = 0; bin < difference_bins; ++bin) curve[bin] = joined.relative(bin, 1);
    const auto& [name, units, period, set] = *axis().feature;
    const Dimensions sheet = ends.source.window.dimensions();
    constexpr Index third = difference_bins / 3;
    return {.measures = {Measure{"like_to_like",
                                 joined.relative(0, third) / joined.relative(2 * third, third),
                                 fmt::format("weight between units of like {0} over that between "
                                             "units of unlike {0}, at equal distances",
                                             name)}
                             .undefined_if("no connections join both like and unlike units")},
            .maps = {{"connected_preference", sheet, theirs, "preferred " + name, units},
                     {"connection_weights", sheet, weights, "weight"},
                     {"connected_unit",
                      {{"connected_mark", 1}},
                      std::vector<std::int64_t>{ends.is_lateral() ? chosen.front() : -1},
                      "the unit whose connections are shown, if it is on their sheet"},
                     {"relative_weight",
                      {{"preference_difference", difference_bins}},
                      curve,
                      "weight, relative to the mean at that distance"}}};
  }

  Arrays inputs() const override {
    std::vector<double> middles(difference_bins);
    for (Index bin = 0; bin < difference_bins; ++bin)
      middles[bin] = largest_difference() * share(2 * bin + 1, 2 * difference_bins);
    return {{"preference_differences",
             {{"preference_difference", difference_bins}},
             middles,
             "difference of preferred " + axis().feature->name,
             axis().feature->units}};
  }
  Arrays coordinates(const Model& model) const override {
    return window_coordinates(ends_in(model).source);
  }

  std::vector<Figure> figures(const Model& model) const override {
    const Ends ends = ends_in(model);
    const double period = axis().feature->period;
    return {
        ends.source.under({.name = "connections",
                           .title = "Connections of one unit: " + ends.name,
                           .caption = "The map of preference is strong where the unit has large "
                                      "weights, and pale where it has none. A dot marks the unit.",
                           .array = "maps/connected_preference",
                           .colours = period > 0 ? Colours::cyclic : Colours::sequential,
                           .range = period > 0 ? std::vector{0.0, period} : std::vector<double>(),
                           .highlight = "maps/connection_weights",
                           .marked_units = "maps/connected_unit"}),
        {.name = "relative_weight",
         .kind = Figure::Kind::profile,
         .title = "Weight against the difference of preference",
         .caption = "Over all units. At 1, a weight is what the distance between its two units "
                    "alone would give.",
         .array = "maps/relative_weight",
         .lattice_axes = 1,
         .scales_from_zero = true,
         .x = "inputs/preference_differences"}};
  }

 private:
  struct Ends {
    std::string name;
    ProbedSheet target;
    ProbedSheet source;

    bool is_lateral() const { return source.request.sheet == target.request.sheet; }
  };

  const FeatureAxis& axis() const { return parameters_.test.axes.front(); }
  double largest_difference() const {
    const auto [low, high] = std::ranges::minmax(axis().values);
    return axis().feature->period > 0 ? axis().feature->period / 2 : high - low;
  }

  Ends ends_in(const Model& model) const {
    const ProbedSheet target(parameters_.sheet, model);
    std::vector<Pathway> all = model.pathways();
    std::erase_if(all, [&](const Pathway& one) { return one.target != target.request.sheet; });
    if (all.empty())
      throw Error(
          "'{}' has no connections from a sheet that responds, as a network's lateral ones are",
          target.sheet.name);
    std::ranges::stable_partition(all, &Pathway::learns);
    const std::string& name = parameters_.projection;
    const auto found = name.empty() ? all.begin() : std::ranges::find(all, name, &Pathway::name);
    if (found == all.end()) {
      throw ParameterError(parameters_.sheet.table + "projection",
                           "names none to {} from one sheet that responds; there are {}",
                           target.sheet.name, join(names_of(all), ", "));
    }
    ProbedSheet::Parameters of_source = parameters_.sheet;
    of_source.sheet = model.sheets()[found->source].name;
    return {found->name, target, ProbedSheet(of_source, model)};
  }

  std::vector<double> preferences(const Model& model, const ProbedSheet& probed) const {
    const std::vector<FeatureAxis>& axes = parameters_.test.axes;
    const Matrix peaks =
        peaks_along(sweep_responses(model, probed, *pattern_, pattern_->scene(), axes), axes, 0);
    return FeaturePreference(peaks, axis().values, axis().feature->period).preference;
  }

  WeightByDifference weigh(const Model& model, const Ends& ends, const std::vector<double>& own,
                           const std::vector<double>& theirs) const {
    const SheetGeometry source = ends.source.sheet.geometry.value_or(SheetGeometry());
    const SheetGeometry target = ends.target.sheet.geometry.value_or(SheetGeometry());
    const double period = axis().feature->period;
    std::vector<Index> places(theirs.size());
    for (Index i = 0; i < std::ssize(places); ++i) places[i] = ends.source.unit_of_sheet(i);
    WeightByDifference joined(source.units());
    for (Index unit = 0; unit < std::ssize(own); ++unit) {
      const Index to = ends.target.unit_of_sheet(unit);
      const std::vector<float> weights = model.connections(ends.name, to);
      const auto offset = [&](int along, Index from, Index index) {
        const Index size = source.size(along);
        return ((from - source.index_at(along, target.position(along, index))) % size + size) %
               size;
      };
      for (std::size_t i = 0; i < places.size(); ++i) {
        const Index from = places[i];
        if (std::isnan(weights[from] + own[unit] + theirs[i])) continue;
        const double gap = std::abs(period > 0 ? std::remainder(own[unit] - theirs[i], period)
                                               : own[unit] - theirs[i]);
        joined.add(offset(row_axis, from / source.columns, to / target.columns) * source.columns +
                       offset(column_axis, from % source.columns, to % target.columns),
                   std::min(static_cast<Index>(difference_bins * gap / largest_difference()),
                            difference_bins - 1),
                   weights[from]);
      }
    }
    return joined;
  }

  Parameters parameters_;
  std::unique_ptr<Pattern> pattern_;
};

}  // namespace

Kind<Probe> connection_probe() {
  return Kind<Probe>::of<ConnectionProbe>(
      "connections", "One unit's connections over a map, and whether weights join like with like");
}

}  // namespace cortimap

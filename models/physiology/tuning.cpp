#include <algorithm>
#include <cmath>

#include "analysis/measures/physiology/tuning_curve.hpp"
#include "analysis/measures/statistics.hpp"
#include "models/catalogue.hpp"
#include "models/physiology/chosen_units.hpp"
#include "models/probes/feature_map.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap {
namespace {

/// Every unit's curve along the first feature, at each value of the second, which is its level.
struct Curves {
  /// `responses` is (value, level, phase) x unit.
  Curves(const Matrix& responses, const FeatureAxis& axis, Index level_count, Index phases)
      : units(responses.columns),
        levels(level_count),
        values(std::ssize(axis.values)),
        heights(units * levels * values),
        fits(units * levels),
        modulation(units, undefined) {
    parallel_for(units, [&](Index unit) {
      const std::vector<double> own = responses.column(unit);
      std::vector<double> by_phase;
      for (Index level = 0; level < levels; ++level) {
        const std::span<double> curve = of(unit, level);
        for (Index i = 0; i < values; ++i) {
          const double peak =
              std::ranges::max(std::span(own).subspan((i * levels + level) * phases, phases));
          curve[i] = peak < 0 ? 0 : peak;
        }
        fits[unit * levels + level] = TuningCurve(axis.values, curve, axis.feature->period);
      }
      const std::span<double> last = of(unit, levels - 1);
      const Index best = std::ranges::max_element(last) - last.begin();
      by_phase.resize(phases);
      for (Index phase = 0; phase < phases; ++phase)
        by_phase[phase] = std::max(own[((best + 1) * levels - 1) * phases + phase], 0.0);
      modulation[unit] = modulation_ratio(by_phase);
    });
    for (Index level = 0; level < levels; ++level) leave_out_weak_units(level);
  }

  std::span<double> of(Index unit, Index level) {
    return std::span(heights).subspan((unit * levels + level) * values, values);
  }
  /// For each unit.
  std::vector<double> at(Index level, double TuningCurve::* part) const {
    std::vector<double> found(units);
    for (Index unit = 0; unit < units; ++unit) found[unit] = fits[unit * levels + level].*part;
    return found;
  }

  /// As an experimenter passes over the cells that hardly fire.
  void leave_out_weak_units(Index level) {
    const std::vector<double> all = unmasked(at(level, &TuningCurve::height));
    const double least = all.empty() ? 0 : std::ranges::max(all) / 10;
    for (Index unit = 0; unit < units; ++unit) {
      TuningCurve& fit = fits[unit * levels + level];
      if (fit.height >= least) continue;
      fit = {};
      if (level == levels - 1) modulation[unit] = undefined;
    }
  }

  Index units;
  Index levels;
  Index values;
  std::vector<double> heights;  ///< unit x level x value
  std::vector<TuningCurve> fits;
  std::vector<double> modulation;  ///< at the last level
};

Measure share_measure(std::string name, const std::vector<double>& values, std::string long_name,
                      bool (*counts)(double)) {
  const std::vector<double> known = unmasked(values);
  const double part =
      known.empty() ? undefined : share(std::ranges::count_if(known, counts), std::ssize(known));
  return Measure{std::move(name), part, std::move(long_name)}.undefined_if("no unit responds");
}

/// Tuning curves, as an electrode records them.
class TuningProbe : public Probe {
 public:
  struct Parameters {
    ProbedSheet::Parameters sheet{.response = ProbedSheet::Parameters::Reading::automatic};
    TestPattern test;
    Index phases = 8;
    ChosenUnits units;

    void declare(const Schema& schema) {
      sheet.declare(schema.with_defaults(ProbedSheet::Parameters::defaults_in(schema.config())));
      test.declare(schema, {{"orientation", {Index{12}}}},
                   "The feature that the curves run along, and perhaps a second, with a curve for "
                   "each of its values");
      if (test.axes.size() > 2) schema.reject("vary", "a table of one or two features");
      if (std::ranges::adjacent_find(test.axes[0].values, std::greater_equal{}) !=
          test.axes[0].values.end())
        schema.reject("vary", "a table whose first feature's values rise");
      schema.add("phases", phases, Range::at_least(1).at_most(360),
                 "How many phases are shown of a pattern that has them. A unit's largest response "
                 "counts.");
      if (!test.has("phase") ||
          std::ranges::count(test.axes, &PatternFeature::named("phase"), &FeatureAxis::feature) > 0)
        phases = 1;
      units.declare(schema, "units", 1, 3,
                    "The units whose curves are drawn, as [[row, column], ...] within the window.");
    }
  };

  TuningProbe(const Parameters& parameters, Context& context)
      : parameters_(parameters), pattern_(parameters.test.build(context)) {}

  Snapshot observe(const Model& model, const ObservationTime& /*when*/) const override {
    const ProbedSheet probed(parameters_.sheet, model);
    const std::vector<Index> chosen = parameters_.units.in(probed);
    std::vector<FeatureAxis> axes = parameters_.test.axes;
    if (parameters_.phases > 1) axes.push_back(FeatureAxis::evenly("phase", parameters_.phases));
    Curves curves(sweep_responses(model, probed, *pattern_, pattern_->scene(), axes), axis(),
                  element_count(levels()), parameters_.phases);
    const std::string response = probed.request.is_settled ? "response" : "drive";
    const Dimensions curve = levels() + Dimensions{dimension_of(axis(), "tuned_")};
    std::vector<double> close;
    for (Index i = 0; i < curves.levels * curves.values; ++i) {
      for (const Index unit : chosen)
        close.push_back(curves.of(unit, i / curves.values)[i % curves.values]);
    }
    Snapshot snapshot{
        .maps = {
            mean_curve(curves, response),
            {"unit_tuning", curve + Dimensions{parameters_.units.dimension(probed, "tuned_unit")},
             close, response},
            {"tuning_curves", probed.window.dimensions() + curve,
             std::vector<float>(curves.heights.begin(), curves.heights.end()), response}}};
    describe_units(curves, probed, snapshot);
    if (curves.levels > 1) compare_levels(curves, snapshot);
    return snapshot;
  }

  Arrays inputs() const override {
    const auto& [name, units, period, set] = *axis().feature;
    Arrays arrays{{"tuned_values", {dimension_of(axis(), "tuned_")}, axis().values, name, units}};
    if (is_angle())
      arrays.push_back(
          {"tuned_offsets", {offsets_dimension()}, offsets(), name + " from preferred", units});
    return arrays;
  }
  Arrays coordinates(const Model& model) const override {
    return window_coordinates(ProbedSheet(parameters_.sheet, model));
  }

  std::vector<Figure> figures(const Model& model) const override {
    const ProbedSheet probed(parameters_.sheet, model);
    const auto& [name, units, period, set] = *axis().feature;
    const Index axes = 1 + std::ssize(levels());
    return {{.name = "mean_tuning",
             .kind = Figure::Kind::profile,
             .title = "Tuning for " + name,
             .caption = is_angle() ? "The mean over the responsive units, each curve turned so "
                                     "that its best value is at 0."
                                   : "The mean over the responsive units.",
             .array = "maps/mean_tuning",
             .lattice_axes = axes,
             .scales_from_zero = true,
             .x = is_angle() ? "inputs/tuned_offsets" : "inputs/tuned_values"},
            {.name = "unit_tuning",
             .kind = Figure::Kind::profile,
             .title = "Tuning of single units",
             .caption = "Each unit's largest response over the pattern's phases.",
             .array = "maps/unit_tuning",
             .lattice_axes = axes,
             .scales_from_zero = true,
             .x = "inputs/tuned_values"},
            probed.under({.name = "tuning_peak",
                          .title = "Preferred " + name,
                          .caption = "The peak of the fitted curve. Units with no fit are blank.",
                          .array = "maps/tuning_peak",
                          .colours = is_angle() ? Colours::cyclic : Colours::sequential,
                          .range = is_angle() ? std::vector{0.0, period} : std::vector<double>()}),
            probed.under({.name = "tuning_widths",
                          .title = "Tuning width",
                          .caption = "Half the width of the fitted curve, at half its height.",
                          .array = "maps/tuning_width"})};
  }

 private:
  const FeatureAxis& axis() const { return parameters_.test.axes.front(); }
  bool is_angle() const { return axis().feature->period > 0; }
  /// None, or that of the second feature.
  Dimensions levels() const {
    const std::vector<FeatureAxis>& axes = parameters_.test.axes;
    return axes.size() > 1 ? Dimensions{dimension_of(axes[1], "tuned_")} : Dimensions();
  }
  /// Of an angle, to both sides of 0.
  std::vector<double> offsets() const {
    const Index count = std::ssize(axis().values);
    std::vector<double> all;
    for (Index i = -count / 2; i <= count / 2; ++i)
      all.push_back(axis().feature->period * share(i, count));
    return all;
  }
  Dimension offsets_dimension() const { return {"tuned_offset", std::ssize(offsets())}; }

  Array mean_curve(Curves& curves, const std::string& response) const {
    const Dimension along = is_angle() ? offsets_dimension() : dimension_of(axis(), "tuned_");
    const std::vector<double> heights = curves.at(curves.levels - 1, &TuningCurve::height);
    std::vector<double> sums(curves.levels * along.size);
    for (Index unit = 0; unit < curves.units; ++unit) {
      if (std::isnan(heights[unit])) continue;
      const std::span<double> last = curves.of(unit, curves.levels - 1);
      const Index first =
          is_angle() ? std::ranges::max_element(last) - last.begin() - curves.values / 2 : 0;
      for (Index i = 0; i < std::ssize(sums); ++i)
        sums[i] += curves.of(
            unit, i / along.size)[(first + i % along.size + curves.values) % curves.values];
    }
    for (double& sum : sums) sum /= static_cast<double>(unmasked(heights).size());
    return {"mean_tuning", levels() + Dimensions{along}, sums, "mean " + response};
  }

  /// At the last level.
  void describe_units(const Curves& curves, const ProbedSheet& probed, Snapshot& snapshot) const {
    const std::string& units = axis().feature->units;
    const auto add = [&](const std::string& name, const std::vector<double>& values,
                         const std::string& long_name, const std::string& in_units) {
      snapshot.maps.push_back({name, probed.window.dimensions(), values, long_name, in_units});
      snapshot.measures.push_back(median_measure(name, values, "median " + long_name, in_units));
    };
    const auto last = [&](double TuningCurve::* part) {
      return curves.at(curves.levels - 1, part);
    };
    Index present = 0;
    for (Index unit = 0; unit < curves.units; ++unit) present += probed.is_outside(unit) ? 0 : 1;
    snapshot.measures.push_back({"responsive_share",
                                 share(std::ssize(unmasked(last(&TuningCurve::height))), present),
                                 "share of units whose response reaches a tenth of the largest"});
    add("tuning_width", last(&TuningCurve::half_width), "half width at half height", units);
    if (is_angle()) {
      snapshot.maps.push_back({"tuning_peak", probed.window.dimensions(), last(&TuningCurve::peak),
                               "preferred " + axis().feature->name, units});
      add("circular_variance", last(&TuningCurve::circular_variance), "circular variance", "1");
      snapshot.measures.push_back(
          share_measure("sharply_tuned_share", last(&TuningCurve::circular_variance),
                        "share of responsive units with a circular variance under 0.6",
                        [](double variance) { return variance < 0.6; }));
    } else {
      add("tuning_peak", last(&TuningCurve::peak), "preferred " + axis().feature->name, units);
      add("half_rise", last(&TuningCurve::half_rise),
          axis().feature->name + " at half the largest response", units);
      add("suppression", last(&TuningCurve::suppression),
          "fall from the largest response to the last", "1");
    }
    if (parameters_.phases < 3) return;
    add("modulation_ratio", curves.modulation, "modulation by phase, F1/F0", "1");
    snapshot.measures.push_back(share_measure("simple_share", curves.modulation,
                                              "share of responsive units with F1/F0 above 1",
                                              [](double ratio) { return ratio > 1; }));
  }

  void compare_levels(const Curves& curves, Snapshot& snapshot) const {
    const std::string& feature = parameters_.test.axes[1].feature->name;
    for (const auto& [name, part] :
         {std::pair{"width", &TuningCurve::half_width}, {"height", &TuningCurve::height}}) {
      std::vector<double> ratios = curves.at(curves.levels - 1, part);
      std::ranges::transform(ratios, curves.at(0, part), ratios.begin(), std::divides{});
      snapshot.measures.push_back(
          median_measure(fmt::format("tuning_{}_ratio", name), ratios,
                         fmt::format("median {} of a curve at the last {}, over that at the first",
                                     name, feature)));
    }
  }

  Parameters parameters_;
  std::unique_ptr<Pattern> pattern_;
};

}  // namespace

Kind<Probe> tuning_probe() {
  return Kind<Probe>::of<TuningProbe>(
      "tuning", "Tuning curves for one or two features, with their peaks and widths");
}

}  // namespace cortimap

#include "sim/stimuli/patterns/whiskers.hpp"

#include "analysis/measures/preference.hpp"
#include "analysis/measures/statistics.hpp"
#include "models/catalogue.hpp"
#include "models/probes/feature_map.hpp"

namespace cortimap {
namespace {

/// Deflects each whisker alone in each direction, as Wilson et al. (2010) do. A unit's preference
/// is the vector mean of its responses, where theirs is the best direction.
class WhiskersProbe : public Probe {
 public:
  struct Parameters {
    ProbedSheet::Parameters sheet;
    Whiskers::Parameters whiskers{.scene = {.contrast = 0.3, .saturation = 0}, .is_alone = true};
    Index directions = 16;

    void declare(const Schema& schema) {
      sheet.declare(schema.with_defaults(ProbedSheet::Parameters::defaults_in(schema.config())));
      const Value* trained = schema.config().find({"stimulus", "barrel"});
      whiskers.declare_barrel(trained ? schema.with_defaults({{"barrel", *trained}}) : schema);
      schema.add("directions", directions, Range::at_least(3).at_most(360),
                 "How many directions each whisker is deflected in.");
      schema.add("amplitude", whiskers.scene.contrast, Range::above(0),
                 "The activity of a receptor whose whisker is deflected in its own direction.");
    }
  };

  WhiskersProbe(const Parameters& parameters, const Context& context)
      : sheet_(parameters.sheet),
        whiskers_(parameters.whiskers, context),
        axes_{FeatureAxis::evenly("direction", parameters.directions),
              {&PatternFeature::named("x"), whiskers_.xs()},
              {&PatternFeature::named("y"), whiskers_.ys()}} {}

  Snapshot observe(const Model& model, const ObservationTime& /*when*/) const override {
    const ProbedSheet probed(sheet_, model);
    Scene scene = whiskers_.scene();
    scene.position = {0, 0};
    const FeaturePreference found(
        peaks_along(sweep_responses(model, probed, whiskers_, scene, axes_), axes_, 0),
        axes_[0].values, 360);
    Snapshot snapshot;
    observe_preference("deflection", "degrees", found.preference, found.selectivity, probed.window,
                       snapshot);
    snapshot.measures.push_back(
        Measure{"barrel_alignment", alignment(probed, found.preference),
                "mean cos(preferred deflection - polar angle in the barrel)"}
            .undefined_if("it needs a sheet with coordinates, whose units have preferences"));
    return snapshot;
  }

  Arrays coordinates(const Model& model) const override {
    return window_coordinates(ProbedSheet(sheet_, model));
  }

  std::vector<Figure> figures(const Model& model) const override {
    return {ProbedSheet(sheet_, model)
                .under({.name = "deflection",
                        .title = "Preferred deflection",
                        .caption = "The direction of whisker deflection that each unit prefers, "
                                   "anticlockwise from rightward.",
                        .array = "maps/deflection",
                        .colours = Colours::cyclic,
                        .range = {0, 360}})};
  }

 private:
  /// A unit in the very middle of its barrel has no polar angle, and is left out.
  double alignment(const ProbedSheet& probed, const std::vector<double>& degrees) const {
    if (!probed.sheet.geometry) return undefined;
    const SheetGeometry& sheet = *probed.sheet.geometry;
    std::vector<double> cosines(degrees.size(), undefined);
    for (Index unit = 0; unit < std::ssize(degrees); ++unit) {
      const auto [layer, row, column] = probed.sheet.lattice.indices(probed.unit_of_sheet(unit));
      const double x = std::remainder(sheet.position(column_axis, column) - axes_[1].values[0],
                                      whiskers_.barrel_side());
      const double y = std::remainder(-sheet.position(row_axis, row) - axes_[2].values[0],
                                      whiskers_.barrel_side());
      if (std::hypot(x, y) * sheet.density() > 1e-6)
        cosines[unit] = std::cos(degrees[unit] * std::numbers::pi / 180 - std::atan2(y, x));
    }
    return mean(unmasked(cosines));
  }

  ProbedSheet::Parameters sheet_;
  Whiskers whiskers_;
  std::vector<FeatureAxis> axes_;
};

}  // namespace

Kind<Probe> whiskers_probe() {
  return Kind<Probe>::of<WhiskersProbe>(
      "whiskers", "The map of preferred whisker deflection, and its register with the barrels");
}

}  // namespace cortimap

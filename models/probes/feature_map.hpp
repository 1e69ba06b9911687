#pragma once

#include "analysis/measures/field.hpp"
#include "models/coordinates.hpp"
#include "models/probe.hpp"
#include "models/probes/test_pattern.hpp"

namespace cortimap {

/// Shows a pattern, varies some of its features, and takes each unit's preference and selectivity
/// for them, as optical imaging does.
class FeatureMapProbe : public Probe {
 public:
  struct Parameters : TestPattern {
    ProbedSheet::Parameters sheet;
    Index mapped = 0;                 ///< how many of the axes, from the first, get a map
    std::optional<double> frequency;  ///< of plain grey gratings, where those are the pattern
    /// Where the sheet remembers, still gratings also drift both ways at this speed.
    double drift = 0;

    void declare(const Schema& schema);
  };
  /// Gratings of several orientations and phases.
  struct OrientationParameters : Parameters {
    void declare(const Schema& schema);
  };

  /// Gratings of several directions, phases and speeds.
  struct DirectionParameters : Parameters {
    void declare(const Schema& schema);
  };

  FeatureMapProbe(const Parameters& parameters, Context& context);

  Snapshot observe(const Model& model, const ObservationTime& when) const override;
  Arrays inputs() const override;
  /// Of the window, and on a sheet with coordinates of the units that are sampled from it.
  Arrays coordinates(const Model& model) const override;
  std::vector<Figure> figures(const Model& model) const override;

 private:
  std::vector<FeatureAxis> axes_for(const ProbedSheet& probed) const;
  void observe_orientation(const Model& model, const ProbedSheet& probed, const Matrix& peaks,
                           const ObservationTime& when, Snapshot& snapshot) const;
  bool maps_eyes() const { return pattern_->surface().eyes() == 2; }

  Parameters parameters_;
  std::unique_ptr<Pattern> pattern_;
  Scene scene_;
};

/// Adds the maps NAME and NAME_selectivity of a feature, and the mean of the second.
void observe_preference(const std::string& name, const std::string& units,
                        const std::vector<double>& preference,
                        const std::vector<double>& selectivity, const Lattice& window,
                        Snapshot& snapshot);
/// Where the units of the window lie.
Arrays window_coordinates(const ProbedSheet& probed);

/// The units along each side of a window whose tuning curves and fields are drawn.
inline constexpr Index sampled_along_a_side = 6;
inline Index sampled_place(Index i, Index size) {
  return (2 * i + 1) * size / (2 * sampled_along_a_side);
}
/// Their rows and columns, as the sheet numbers them.
SheetPlaces sampled_places(const ProbedSheet& probed);

}  // namespace cortimap

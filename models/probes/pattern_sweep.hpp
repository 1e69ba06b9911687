#pragma once

#include <string>
#include <vector>

#include "models/model.hpp"
#include "sim/stimuli/patterns/pattern.hpp"

namespace cortimap {

/// A property of a pattern that a probe can vary.
struct PatternFeature {
  std::string name;
  std::string units;
  double period;  ///< 0 unless it is an angle
  void (*set)(Scene& scene, double value);

  static const std::vector<PatternFeature>& all();
  static const PatternFeature& named(std::string_view name);
};

struct FeatureAxis {
  const PatternFeature* feature;
  std::vector<double> values;

  /// Evenly spaced round an angle's period.
  static FeatureAxis evenly(std::string_view feature, Index count, double first = 0);
};

/// How far a test pattern moves at each step, unless the user says: two receptors of GCAL's retina.
inline constexpr double test_speed = 2.0 / 24;

/// The central part of a sheet, whose responses are taken.
struct ProbedSheet {
  struct Parameters {
    std::string sheet;
    std::optional<double> window;
    enum class Reading { drive, settled, automatic } response = Reading::drive;
    std::string table;  ///< in which it was declared

    void declare(const Schema& schema);
    /// The sheet and window of the model's own maps, so that a probe's lie on the same units.
    static Value::Entries defaults_in(const Value& config);
  };

  ProbedSheet(const Parameters& parameters, const Model& model);

  /// The units that lie on either side of the window.
  Index margin(int axis) const {
    return (sheet.lattice.extent()[axis] - window.extent()[axis]) / 2;
  }
  /// A unit of the window, as the sheet numbers it.
  Index unit_of_sheet(Index unit) const;
  /// Whether a unit of the window lies beyond the sheet's outline.
  bool is_outside(Index unit) const;
  /// Tells a figure that its array lies on the window.
  Figure under(Figure figure) const;

  ResponseRequest request;
  SheetInfo sheet;
  Lattice window;
};

/// Shows the pattern with every combination of the features' values, the last changing fastest.
/// Gives combination x unit of the window, with NaN outside the sheet's outline. A pattern that
/// moves is shown as a film of as many frames as the sheet remembers.
Matrix sweep_responses(const Model& model, const ProbedSheet& probed, const Pattern& pattern,
                       Scene scene, const std::vector<FeatureAxis>& axes);

/// value x unit: of those responses, the largest over all features but one, and never below 0.
Matrix peaks_along(const Matrix& responses, const std::vector<FeatureAxis>& axes, Index axis);

}  // namespace cortimap

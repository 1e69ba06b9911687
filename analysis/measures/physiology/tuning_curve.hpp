#pragma once

#include <span>

#include "sim/core/types.hpp"

namespace cortimap {

/// What one unit's responses to the rising values of a feature say. All is undefined for a unit
/// that never responds, and the fit also for one that responds alike to all values.
struct TuningCurve {
  TuningCurve() = default;
  /// The period is 0 unless the feature is an angle. No response is negative.
  TuningCurve(std::span<const double> values, std::span<const double> responses, double period);

  double height = undefined;  ///< the largest response
  /// Of a bell on a flat base: a von Mises function round an angle, and else a Gaussian. Without a
  /// period there is no fit where the largest response is at an end.
  double peak = undefined;
  /// At half of the bell's height, and never less than half the gap between two values.
  double half_width = undefined;
  /// 1 - |sum R exp(2 pi i v / period)| / sum R, for an angle.
  double circular_variance = undefined;
  // For any other feature.
  double half_rise = undefined;    ///< where the response first reaches half of its height
  double suppression = undefined;  ///< 1 - the last response / the height
};

/// F1/F0 = 2 |sum r(p) exp(-i p)| / sum r(p), over evenly spaced phases p. It is above 1 for a
/// simple cell, and undefined for one that is silent.
double modulation_ratio(std::span<const double> by_phase);

}  // namespace cortimap

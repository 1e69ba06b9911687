#pragma once

#include <vector>

#include "analysis/measures/field.hpp"
#include "sim/core/matrix.hpp"

namespace cortimap {

/// How cells respond to gratings of evenly spaced orientations and phases.
struct GratingTuning {
  /// `responses` is (orientation, phase) x unit, and none is negative.
  GratingTuning(const Matrix& responses, Index phases);

  Matrix by_orientation;  ///< orientation x unit: the largest response over phase
  Matrix by_phase;        ///< phase x unit, at the orientation with the largest mean response
  Field orientation;      ///< see orientation_field
  /// F1/F0 = 2 |sum r(p) exp(-i p)| / sum r(p) of `by_phase`: above 1 for a simple cell, and below
  /// for a complex one. Undefined for a unit that never responds.
  std::vector<double> modulation;

  // Medians over the units that respond.
  double median_selectivity = undefined;
  double median_modulation = undefined;
};

}  // namespace cortimap

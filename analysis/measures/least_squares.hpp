#pragma once

#include <array>

#include "sim/core/types.hpp"

namespace cortimap {

/// J^T J step = J^T residuals.
template <std::size_t count>
struct NormalEquations {
  using Vector = std::array<double, count>;

  void add(double gap, const Vector& slopes) {
    error += square(gap);
    for (std::size_t j = 0; j < count; ++j) {
      right[j] += slopes[j] * gap;
      for (std::size_t k = 0; k < count; ++k) left[j][k] += slopes[j] * slopes[k];
    }
  }

  /// The damped matrix is positive definite, so the elimination needs no pivoting.
  Vector stepped(Vector unknowns, double damping) && {
    // The 1 keeps an unknown still where the points say nothing about it.
    for (std::size_t j = 0; j < count; ++j) left[j][j] += damping * (1 + left[j][j]);
    for (std::size_t pivot = 0; pivot < count; ++pivot) {
      for (std::size_t j = 0; j < count; ++j) {
        if (j == pivot) continue;
        const double factor = left[j][pivot] / left[pivot][pivot];
        for (std::size_t k = 0; k < count; ++k) left[j][k] -= factor * left[pivot][k];
        right[j] -= factor * right[pivot];
      }
    }
    for (std::size_t j = 0; j < count; ++j) unknowns[j] += right[j] / left[j][j];
    return unknowns;
  }

  std::array<Vector, count> left{};
  Vector right{};
  double error = 0;
};

/// Least squares by the method of Levenberg and Marquardt. `residual(unknowns, i, slopes)` gives
/// point i less the model's value, and writes that value's derivatives. It ends early once a step
/// gains less than the share `tolerance` of the error.
template <std::size_t count, class Residual>
std::array<double, count> least_squares(std::array<double, count> best, Index points,
                                        const Residual& residual, double tolerance = 0) {
  using Vector = std::array<double, count>;
  using Equations = NormalEquations<count>;
  const auto equations_at = [&](const Vector& unknowns) {
    Equations sums;
    for (Index i = 0; i < points; ++i) {
      Vector slopes{};
      const double gap = residual(unknowns, i, slopes);
      sums.add(gap, slopes);
    }
    return sums;
  };

  constexpr int most_steps = 200;
  constexpr double hopeless_damping = 1e8;
  Equations at_best = equations_at(best);
  double damping = 1;
  for (int step = 0; step < most_steps && damping < hopeless_damping; ++step) {
    const Vector trial = Equations(at_best).stepped(best, damping);
    const Equations at_trial = equations_at(trial);
    const double gain = at_best.error - at_trial.error;
    damping *= gain > 0 ? 0.3 : 10;
    if (!(gain > 0)) continue;
    best = trial;
    at_best = at_trial;
    if (damping < 0.01 && gain < tolerance * (at_best.error + tolerance)) break;
  }
  return best;
}

}  // namespace cortimap

#include "analysis/measures/peak_fit.hpp"

#include <cmath>

#include "sim/core/types.hpp"

namespace cortimap {
namespace {

constexpr int unknowns = 6;
using Vector = std::array<double, unknowns>;

/// J^T J step = J^T residuals.
struct NormalEquations {
  std::array<Vector, unknowns> left{};
  Vector right{};

  NormalEquations(const Peak& peak, std::span<const double> x, std::span<const double> y) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double u = (x[i] - peak.a[1]) / peak.a[2];
      const double bell = std::exp(-u * u / 2);
      const double by_centre = peak.a[0] * bell * u / peak.a[2];
      const Vector slope{bell, by_centre, by_centre * u, 1, x[i], square(x[i])};
      const double residual = y[i] - peak(x[i]);
      for (int j = 0; j < unknowns; ++j) {
        right[j] += slope[j] * residual;
        for (int k = 0; k < unknowns; ++k) left[j][k] += slope[j] * slope[k];
      }
    }
  }
};

/// The damped matrix is positive definite, so the elimination needs no pivoting.
Peak stepped(Peak peak, NormalEquations equations, double damping) {
  auto& [left, right] = equations;
  // The 1 keeps the centre still when the peak is narrower than the points are apart.
  for (int j = 0; j < unknowns; ++j) left[j][j] += damping * (1 + left[j][j]);
  for (int pivot = 0; pivot < unknowns; ++pivot) {
    for (int j = 0; j < unknowns; ++j) {
      if (j == pivot) continue;
      const double factor = left[j][pivot] / left[pivot][pivot];
      for (int k = 0; k < unknowns; ++k) left[j][k] -= factor * left[pivot][k];
      right[j] -= factor * right[pivot];
    }
  }
  for (int j = 0; j < unknowns; ++j) peak.a[j] += right[j] / left[j][j];
  return peak;
}

}  // namespace

double Peak::operator()(double x) const {
  return a[0] * std::exp(-square((x - a[1]) / a[2]) / 2) + a[3] + a[4] * x + a[5] * x * x;
}

std::optional<Peak> fit_peak(std::span<const double> x, std::span<const double> y, Peak start) {
  constexpr int most_steps = 200;
  constexpr double hopeless_damping = 1e8;
  if (std::ssize(x) <= unknowns) return std::nullopt;
  const auto error_of = [&](const Peak& peak) {
    double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += square(y[i] - peak(x[i]));
    return sum;
  };
  Peak best = start;
  double damping = 1;
  for (int step = 0; step < most_steps && damping < hopeless_damping; ++step) {
    const Peak trial = stepped(best, NormalEquations(best, x, y), damping);
    const bool is_better = error_of(trial) < error_of(best);
    if (is_better) best = trial;
    damping *= is_better ? 0.3 : 10;
  }
  if (best.a[0] > 0 && best.centre() > 0 && best.centre() <= x.back()) return best;
  return std::nullopt;
}

}  // namespace cortimap

#include "analysis/measures/physiology/tuning_curve.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "analysis/measures/least_squares.hpp"

namespace cortimap {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

/// Responses from 0 to 1, against radians or against the share of the whole range.
struct Bell {
  std::vector<double> x;
  std::vector<double> y;
  bool is_round;

  /// How far the bell's logarithm has fallen at an offset, for a sharpness of 1.
  double fall(double offset) const { return is_round ? 1 - std::cos(offset) : square(offset) / 2; }

  /// Gives the centre and the half width.
  std::pair<double, double> fitted(Index top, double gap) const {
    const auto above_half = std::ranges::count_if(y, [](double value) { return value > 0.5; });
    const double sharpest = std::log(ln2 / fall(gap / 2));
    const double first = std::log(ln2 / fall(std::max<double>(above_half, 1.2) * gap / 2));
    const auto residual = [&](const std::array<double, 4>& a, Index i,
                              std::array<double, 4>& slopes) {
      const auto [base, height, centre, log_sharpness] = a;
      const double sharpness = std::exp(std::min(log_sharpness, sharpest));
      const double offset = x[i] - centre;
      const double bell = std::exp(-sharpness * fall(offset));
      slopes = {1, bell, height * bell * sharpness * (is_round ? std::sin(offset) : offset),
                log_sharpness < sharpest ? -height * bell * sharpness * fall(offset) : 0};
      return y[i] - base - height * bell;
    };
    const auto [base, height, centre, log_sharpness] =
        least_squares(std::array{0.0, 1.0, x[top], first}, std::ssize(x), residual, 1e-3);
    if (height <= 0) return {undefined, undefined};
    const double sharpness = std::exp(std::min(log_sharpness, sharpest));
    if (!is_round) return {centre, std::sqrt(2 * ln2 / sharpness)};
    // Half way between the bell's top and its own lowest point, which is opposite.
    return {centre, std::acos(1 + std::log1p(std::expm1(-2 * sharpness) / 2) / sharpness)};
  }
};

std::complex<double> resultant(std::span<const double> responses, const auto& radians_of) {
  std::complex<double> sum = 0;
  double total = 0;
  for (Index i = 0; i < std::ssize(responses); ++i) {
    sum += responses[i] * std::polar(1.0, radians_of(i));
    total += responses[i];
  }
  return total > 0 ? sum / total : undefined;
}

}  // namespace

TuningCurve::TuningCurve(std::span<const double> values, std::span<const double> responses,
                         double period) {
  const auto [lowest, highest] = std::ranges::minmax(responses);
  if (std::isnan(highest) || highest <= 0) return;
  height = highest;
  const Index top = std::ranges::max_element(responses) - responses.begin();
  const Index last = std::ssize(values) - 1;
  const double scale = period > 0 ? period / (2 * pi) : values.back() - values.front();
  if (period > 0) {
    circular_variance =
        1 - std::abs(resultant(responses, [&](Index i) { return values[i] / scale; }));
  } else {
    suppression = 1 - responses.back() / height;
    const Index risen = std::ranges::find_if(responses, [&](double r) { return r >= height / 2; }) -
                        responses.begin();
    if (risen > 0) {
      half_rise = std::lerp(
          values[risen - 1], values[risen],
          (height / 2 - responses[risen - 1]) / (responses[risen] - responses[risen - 1]));
    }
  }
  const bool is_flat = highest - lowest <= 1e-5 * highest;
  if (is_flat || last < 3 || (period == 0 && (top == 0 || top == last))) return;

  Bell bell{.is_round = period > 0};
  for (Index i = 0; i <= last; ++i) {
    bell.x.push_back(values[i] / scale);
    bell.y.push_back((responses[i] - lowest) / (highest - lowest));
  }
  const double gap = period > 0 ? bell.x[1] - bell.x[0] : (bell.x[top + 1] - bell.x[top - 1]) / 2;
  const auto [centre, width] = bell.fitted(top, gap);
  peak = centre * scale;
  half_width = width * scale;
  if (period > 0) peak -= period * std::floor(peak / period);
  if (period == 0 && (peak < values.front() || peak > values.back())) peak = half_width = undefined;
}

double modulation_ratio(std::span<const double> by_phase) {
  return 2 * std::abs(resultant(by_phase,
                                [&](Index i) { return 2 * pi * share(i, std::ssize(by_phase)); }));
}

}  // namespace cortimap

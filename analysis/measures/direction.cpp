#include "analysis/measures/direction.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

namespace cortimap {

DirectionTuning::DirectionTuning(const Matrix& peaks)
    : preference(peaks.columns, undefined),
      selectivity(preference),
      degrees_to_orientation(preference) {
  constexpr double half_turn = std::numbers::pi;
  const Index half = peaks.rows / 2;
  for (Index unit = 0; unit < peaks.columns; ++unit) {
    const std::vector<double> r = peaks.column(unit);
    if (std::isnan(r.front())) continue;
    const Index best = std::ranges::max_element(r) - r.begin();
    const double opposite = r[(best + half) % peaks.rows];
    selectivity[unit] = r[best] > 0 ? (r[best] - opposite) / (r[best] + opposite) : 0;

    std::complex<double> direction;
    std::complex<double> axis;
    for (Index i = 0; i < half; ++i) {
      direction += (r[i] - r[i + half]) * std::polar(1.0, half_turn * share(i, half));
      axis += (r[i] + r[i + half]) * std::polar(1.0, 2 * half_turn * share(i, half));
    }
    if (direction == 0.0) continue;
    preference[unit] = std::fmod(std::arg(direction) + 2 * half_turn, 2 * half_turn);
    const double orientation = (std::arg(axis) + half_turn) / 2;
    degrees_to_orientation[unit] =
        std::abs(std::remainder(preference[unit] - orientation, half_turn)) * 180 / half_turn;
  }
}

}  // namespace cortimap

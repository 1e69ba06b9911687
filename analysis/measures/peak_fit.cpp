#include "analysis/measures/peak_fit.hpp"

#include <cmath>

#include "analysis/measures/least_squares.hpp"

namespace cortimap {

double Peak::operator()(double x) const {
  return a[0] * std::exp(-square((x - a[1]) / a[2]) / 2) + a[3] + a[4] * x + a[5] * x * x;
}

std::optional<Peak> fit_peak(std::span<const double> x, std::span<const double> y, Peak start) {
  if (x.size() <= start.a.size()) return std::nullopt;
  const Peak best{least_squares(start.a, std::ssize(x), [&](const auto& a, Index i, auto& slopes) {
    const double u = (x[i] - a[1]) / a[2];
    const double bell = std::exp(-u * u / 2);
    const double by_centre = a[0] * bell * u / a[2];
    slopes = {bell, by_centre, by_centre * u, 1, x[i], square(x[i])};
    return y[i] - Peak{a}(x[i]);
  })};
  if (best.a[0] > 0 && best.centre() > 0 && best.centre() <= x.back()) return best;
  return std::nullopt;
}

}  // namespace cortimap

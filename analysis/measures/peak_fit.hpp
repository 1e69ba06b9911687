#pragma once

#include <array>
#include <optional>
#include <span>

namespace cortimap {

/// a0 exp(-(x - a1)^2 / (2 a2^2)) + a3 + a4 x + a5 x^2: a peak on a smooth background.
struct Peak {
  std::array<double, 6> a{};

  double centre() const { return a[1]; }
  double operator()(double x) const;
};

/// The least-squares fit, by the method of Levenberg and Marquardt. None if there are too few
/// points, or if the result is a dip or lies outside (0, the last x].
std::optional<Peak> fit_peak(std::span<const double> x, std::span<const double> y, Peak start);

}  // namespace cortimap

#include "analysis/measures/ring_spectrum.hpp"

#include <algorithm>
#include <numbers>

#include "analysis/measures/spectrum.hpp"

namespace cortimap {
namespace {

/// Each pixel's distance from (rows / 2, columns / 2), with steps of these lengths.
std::vector<double> radii(const PixelGrid& grid, double row_step, double column_step) {
  std::vector<double> result(grid.pixels());
  for (Index i = 0; i < grid.pixels(); ++i) {
    const Index down = i / grid.columns - grid.rows / 2;
    const Index right = i % grid.columns - grid.columns / 2;
    result[i] = std::sqrt(square(row_step * down) + square(column_step * right));
  }
  return result;
}

std::vector<double> wavenumbers(const PixelGrid& grid) {
  return radii(grid, grid.side() / grid.rows, grid.side() / grid.columns);
}

/// Over the rings 0 .. count - 1 that have any members.
template <class RingOf>
RadialProfile ring_means(std::span<const double> radius, std::span<const double> values,
                         Index count, RingOf ring_of) {
  struct Sums {
    double radius = 0;
    double value = 0;
    double members = 0;
  };
  std::vector<Sums> rings(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Index ring = ring_of(radius[i]);
    if (ring < 0 || ring >= count) continue;
    rings[ring].radius += radius[i];
    rings[ring].value += values[i];
    ++rings[ring].members;
  }
  RadialProfile profile;
  for (const Sums& ring : rings) {
    if (ring.members == 0) continue;
    profile.radii.push_back(ring.radius / ring.members);
    profile.values.push_back(ring.value / ring.members);
  }
  return profile;
}

Index nearest_ring_from_one(double radius) { return std::lround(radius) - 1; }

Index highest_ring(const PixelGrid& grid) { return static_cast<Index>(grid.side() / 2); }

}  // namespace

RingSpectrum::RingSpectrum(const Field& field, const PixelGrid& grid)
    : power(power_spectrum(field, grid.rows, grid.columns)) {
  const std::vector<double> k = wavenumbers(grid);
  profile = ring_means(k, power, highest_ring(grid), nearest_ring_from_one);
  const auto largest = std::ranges::max_element(profile.values);
  if (largest == profile.values.end() || *largest == 0) return;
  const double k_largest = profile.radii[largest - profile.values.begin()];
  for (const double height = *largest; double& value : profile.values) value /= height;
  fit = fit_peak(profile.radii, profile.values, {{1, k_largest, 1.3, 0, 0, 0}});
  k_fit = fit ? fit->centre() : k_largest;

  k_mean = ring_fraction = 0;
  double mean_square = 0;
  for (std::size_t i = 0; i < k.size(); ++i) {
    k_mean += power[i] * k[i];
    mean_square += power[i] * square(k[i]);
    if (std::abs(k[i] - k_fit) <= k_fit / 2) ring_fraction += power[i];
  }
  k_rms = std::sqrt(mean_square);
}

double stevens_wavenumber(std::span<const float> preferences, const PixelGrid& grid, double near) {
  if (std::isnan(near)) return undefined;
  Field image(preferences.size());
  std::ranges::transform(preferences, image.begin(),
                         [](float angle) { return angle / std::numbers::pi - 0.5; });
  std::vector<double> amplitude = fourier_power(std::move(image), grid.rows, grid.columns);
  for (double& value : amplitude) value = std::sqrt(value);
  const auto [low, high] = std::ranges::minmax(amplitude);
  for (double& value : amplitude) value = (value - low) / (high - low);

  const Index last = highest_ring(grid);
  RadialProfile profile = ring_means(wavenumbers(grid), amplitude, last + 1, [&](double k) {
    return std::min(static_cast<Index>(k), last);
  });
  for (double& k : profile.radii) k = std::min<double>(std::floor(k), last);
  const auto fit = fit_peak(profile.radii, profile.values, {{0.35, near, 1.3, 0.15, -0.003, 0}});
  return fit ? fit->centre() : undefined;
}

RadialProfile radial_autocorrelation(const RingSpectrum& spectrum, const PixelGrid& grid) {
  return ring_means(radii(grid, 1, 1), autocorrelation(spectrum.power, grid.rows, grid.columns),
                    std::min(grid.rows, grid.columns) / 2, nearest_ring_from_one);
}

}  // namespace cortimap

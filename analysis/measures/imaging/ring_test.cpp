#include "analysis/measures/imaging/ring_test.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/measures/imaging/resampling.hpp"
#include "analysis/measures/imaging/trend.hpp"
#include "analysis/measures/spectrum.hpp"

namespace cortimap {
namespace {

constexpr Index steps = 1 << 15;  ///< from 0 to half a cycle per pixel

Index step_of(double frequency) {
  return std::min(steps, static_cast<Index>(2 * steps * frequency));
}

/// Calls `use(step, power)` for each cell of the padded spectrum, whose powers sum to those of the
/// pixels, and gives the number of cells. `pitch` is the size of the field's pixels.
template <class Use>
Index for_each_frequency(const Field& field, const PixelGrid& grid, Index pitch, const Use& use) {
  constexpr double widest_margin = 512;
  const PixelGrid wide = with_margin(grid, widest_margin);
  const Field spectrum = centred_transform(padded(field, grid, wide), wide.rows, wide.columns);
  for (Index row = 0; row < wide.rows; ++row) {
    const double down = share(row - wide.rows / 2, wide.rows * pitch);
    for (Index column = 0; column < wide.columns; ++column) {
      const double right = share(column - wide.columns / 2, wide.columns * pitch);
      use(step_of(std::sqrt(square(down) + square(right))),
          std::norm(spectrum[row * wide.columns + column]) / static_cast<double>(wide.pixels()));
    }
  }
  return wide.pixels();
}

}  // namespace

RingTest::RingTest(const Field& map, const PixelGrid& grid)
    : powers_(steps + 1), modes_(steps + 1) {
  const auto area = static_cast<double>(grid.pixels() - std::ranges::count_if(map, is_masked));
  const Index cells = for_each_frequency(map, grid, 1, [&](Index step, double power) {
    powers_[step] += power;
    modes_[step] += area;
  });
  for (double& count : modes_) count /= static_cast<double>(cells);

  // Removing the trend took six modes from the lowest frequencies. Unless they are left out of the
  // count, the dip that they leave makes a ring of smooth noise. Large pixels find them as well.
  const Binning binning{grid, 1 + static_cast<Index>(std::sqrt(area)) / 256};
  for (const std::vector<double>& term : trend_terms(binning.binned(map), binning.coarse())) {
    for_each_frequency({term.begin(), term.end()}, binning.coarse(), binning.side,
                       [&](Index step, double power) { modes_[step] -= power; });
  }
  // The spectrum of a real map is its own mirror image.
  if (std::ranges::all_of(map, [](auto z) { return is_masked(z) || z.imag() == 0; })) {
    for (double& count : modes_) count /= 2;
  }
  std::exclusive_scan(powers_.begin(), powers_.end(), powers_.begin(), 0.0);
  std::exclusive_scan(modes_.begin(), modes_.end(), modes_.begin(), 0.0);

  lowest_frequency = 2 / std::sqrt(area);
  for (int step = 0;; ++step) {
    const double ring = lowest_frequency * std::pow(1.02, step);
    if (ring > highest_frequency) break;
    const double of_ring = score_at(ring);
    if (of_ring <= score) continue;
    score = of_ring;
    frequency = ring;
  }
}

RingTest::Band RingTest::band(double low, double high) const {
  const double sum = powers_[step_of(high)] - powers_[step_of(low)];
  const double modes = modes_[step_of(high)] - modes_[step_of(low)];
  return {sum, modes, sum / modes};
}

/// The root of the likelihood ratio's statistic, for exponentially distributed powers.
double RingTest::contrast(const Band& ring, const Band& other) {
  constexpr double least_ratio = 1.3;
  if (std::min(ring.modes, other.modes) <= 0 || ring.power <= least_ratio * other.power) return 0;
  const double pooled = (ring.sum + other.sum) / (ring.modes + other.modes);
  return std::sqrt(2 * (ring.modes * std::log(pooled / ring.power) +
                        other.modes * std::log(pooled / std::max(other.power, 1e-12 * pooled))));
}

double RingTest::fall_beyond(double ring) const {
  return contrast(band(0.8 * ring, 1.25 * ring), band(1.45 * ring, 2 * ring));
}

double RingTest::score_at(double ring) const {
  const Band on = band(0.8 * ring, 1.25 * ring);
  if (on.sum <= 0.1 * band(0, 2 * ring).sum) return 0;
  const double rise =
      std::max(contrast(on, band(0, 0.7 * ring)), contrast(on, band(0.45 * ring, 0.7 * ring)));
  return std::min(rise, fall_beyond(ring));
}

}  // namespace cortimap

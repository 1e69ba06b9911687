#include "bench/brute_force.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/core/random.hpp"

namespace cortimap {
namespace {

constexpr Index side = 512;
constexpr Index units = side * side;
constexpr Index reach = 17;  // 4.8 sigma
constexpr double sigma = 3.5355;
using Point = std::array<float, 5>;

Point stimulus_at(Step step) {
  RandomStream random(1, Purpose::stimulus, step);
  const double strength = 20.48 * std::sqrt(random.uniform());
  const double angle = random.angle();
  return {static_cast<float>(side * random.uniform()), static_cast<float>(side * random.uniform()),
          static_cast<float>(strength * std::cos(angle)),
          static_cast<float>(strength * std::sin(angle)),
          static_cast<float>(random.uniform(-15.36, 15.36))};
}

/// The first two features wrap round.
float gap(const Point& x, int feature, float w) {
  const float difference = x[feature] - w;
  return feature < 2 ? difference - side * std::rint(difference * (1.0F / side)) : difference;
}

Index nearest(const float* planes, const Point x) {
  std::array<float, side> distances;
  float least = 1e30F;
  Index winner = 0;
  for (Index first = 0; first < units; first += side) {
    float lowest = 1e30F;
    for (Index i = 0; i < side; ++i) {
      float sum = 0;
      for (int f = 0; f < 5; ++f) sum += square(gap(x, f, planes[f * units + first + i]));
      distances[i] = sum;
      lowest = std::min(lowest, sum);
    }
    if (lowest >= least) continue;
    least = lowest;
    winner = first + (std::ranges::find(distances, lowest) - distances.begin());
  }
  return winner;
}

}  // namespace

void train_by_brute_force(Matrix& weights, Step steps) {
  std::vector<float> planes(5 * units);
  for (Index i = 0; i < 5 * units; ++i) planes[i] = weights(i % units, i / units);
  std::array<float, 2 * reach + 1> bell{};
  for (Index i = -reach; i <= reach; ++i)
    bell[i + reach] = static_cast<float>(std::exp(-square(i / sigma) / 2));

  for (Step step = 0; step < steps; ++step) {
    const Point x = stimulus_at(step);
    const Index winner = nearest(planes.data(), x);
    for (int f = 0; f < 5; ++f) {
      for (Index down = -reach; down <= reach; ++down) {
        float* row = &planes[f * units + (winner / side + down + side) % side * side];
        for (Index column = winner % side - reach, i = 0; i < std::ssize(bell);) {
          const Index first = (column + i + side) % side;
          const Index count = std::min(std::ssize(bell) - i, side - first);
          for (Index k = 0; k < count; ++k)
            row[first + k] += 0.02F * bell[down + reach] * bell[i + k] * gap(x, f, row[first + k]);
          i += count;
        }
      }
    }
  }
  for (Index i = 0; i < 5 * units; ++i) weights(i % units, i / units) = planes[i];
}

}  // namespace cortimap

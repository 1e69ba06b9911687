#include "analysis/measures/map_quality.hpp"

#include <cmath>

namespace cortimap {

double distance_between(std::span<const float> a, std::span<const float> b,
                        std::span<const float> periods) {
  double sum = 0;
  for (std::size_t f = 0; f < a.size(); ++f) {
    double gap = static_cast<double>(a[f]) - b[f];
    if (f < periods.size() && periods[f] > 0) gap -= periods[f] * std::rint(gap / periods[f]);
    sum += std::isnan(gap) ? 0 : square(gap);
  }
  return std::sqrt(sum);
}

double quantisation_error(const Matrix& weights, const Matrix& stimuli, const Winners& winners,
                          std::span<const float> periods) {
  double sum = 0;
  double count = 0;
  for (Index i = 0; i < stimuli.rows; ++i) {
    if (winners.of(i) == no_winner) continue;
    sum += distance_between(stimuli.row(i), weights.row(winners.of(i)), periods);
    ++count;
  }
  return sum / count;
}

double topographic_error(const Lattice& lattice, const Winners& best_two) {
  Index apart = 0;
  Index count = 0;
  for (Index i = 0; i < best_two.stimuli(); ++i) {
    if (best_two.of(i, 1) == no_winner) continue;
    ++count;
    if (!lattice.are_neighbours(best_two.of(i), best_two.of(i, 1),
                                Lattice::Contact::side_or_corner))
      ++apart;
  }
  return share(apart, count);
}

std::vector<std::int64_t> hits(Index units, const Winners& winners) {
  std::vector<std::int64_t> counts(units);
  for (Index i = 0; i < winners.stimuli(); ++i) {
    if (winners.of(i) != no_winner) ++counts[winners.of(i)];
  }
  return counts;
}

std::vector<float> u_matrix(const Lattice& lattice, const Matrix& weights,
                            std::span<const float> periods) {
  std::vector<float> means(lattice.units());
  std::vector<float> counts(lattice.units());
  for (const auto& [a, b] : lattice.neighbour_pairs()) {
    const auto distance =
        static_cast<float>(distance_between(weights.row(a), weights.row(b), periods));
    for (const Index unit : {a, b}) means[unit] += (distance - means[unit]) / ++counts[unit];
  }
  return means;
}

}  // namespace cortimap

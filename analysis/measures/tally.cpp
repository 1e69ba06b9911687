#include "analysis/measures/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/measures/map_quality.hpp"

namespace cortimap {

Tally::Tally(const Codebook& map, const Table& stimuli, const Winners& best_two)
    : hits(cortimap::hits(map.lattice().units(), best_two)),
      votes(votes_of(best_two, stimuli.labels, stimuli.sample_weights)),
      distances(winner_distances(map, stimuli.values, best_two)) {
  std::erase_if(distances, [](float distance) { return std::isnan(distance); });
  distance_sum = std::accumulate(distances.begin(), distances.end(), 0.0);
  std::tie(with_winners_apart, with_two_winners) = winners_apart(map.lattice(), best_two);
}

void Tally::add(const Tally& more) {
  hits.resize(std::max(hits.size(), more.hits.size()));
  std::ranges::transform(more.hits, hits, hits.begin(), std::plus());
  for (const auto& [choice, count] : more.votes) votes[choice] += count;
  distance_sum += more.distance_sum;
  with_two_winners += more.with_two_winners;
  with_winners_apart += more.with_winners_apart;
  distances.insert(distances.end(), more.distances.begin(), more.distances.end());
}

double Tally::quantisation_error() const {
  return distance_sum / static_cast<double>(std::reduce(hits.begin(), hits.end()));
}

std::vector<float> Tally::distance_quantiles() const {
  constexpr Index parts = 1000;
  std::vector<float> sorted = distances;
  std::ranges::sort(sorted);
  std::vector<float> quantiles(parts + 1, missing);
  for (Index i = 0; i <= parts && !sorted.empty(); ++i)
    quantiles[i] = sorted[(std::ssize(sorted) - 1) * i / parts];
  return quantiles;
}

}  // namespace cortimap

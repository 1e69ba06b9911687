#include "analysis/measures/classification.hpp"

#include <algorithm>
#include <cmath>

namespace cortimap {

Labels completed_labels(const Matrix& weights, Labels labels) {
  std::array<std::vector<float>, 2> rows;  // unlabelled, labelled
  Labels known;
  for (Index unit = 0; unit < weights.rows; ++unit) {
    const bool is_known = labels[unit] != unlabelled;
    for (const float w : weights.row(unit))
      rows[is_known ? 1 : 0].push_back(is_known && std::isnan(w) ? 0 : w);
    if (is_known) known.push_back(labels[unit]);
  }
  if (known.empty()) return labels;
  const Labels nearest =
      nearest_labels({weights.columns, rows[0]}, {weights.columns, rows[1]}, known);
  auto next = nearest.begin();
  for (std::int64_t& label : labels) label = label == unlabelled ? *next++ : label;
  return labels;
}

double accuracy(const Labels& unit_labels, const Winners& winners, const Labels& stimulus_labels) {
  Index right = 0;
  Index count = 0;
  for (Index i = 0; i < std::ssize(stimulus_labels); ++i) {
    if (stimulus_labels[i] == unlabelled) continue;
    ++count;
    if (winners.of(i) != no_winner && unit_labels[winners.of(i)] == stimulus_labels[i]) ++right;
  }
  return share(right, count);
}

std::vector<double> confusion(const Labels& unit_labels, const Winners& winners,
                              const Labels& stimulus_labels, Index classes) {
  std::vector<double> counts(classes * classes);
  for (Index i = 0; i < std::ssize(stimulus_labels); ++i) {
    const std::int64_t predicted =
        winners.of(i) == no_winner ? unlabelled : unit_labels[winners.of(i)];
    if (stimulus_labels[i] != unlabelled && predicted != unlabelled)
      ++counts[stimulus_labels[i] * classes + predicted];
  }
  return counts;
}

double label_agreement(const Lattice& lattice, const Labels& labels) {
  const auto pairs = lattice.neighbour_pairs();
  return share(std::ranges::count_if(
                   pairs, [&](auto pair) { return labels[pair.first] == labels[pair.second]; }),
               std::ssize(pairs));
}

}  // namespace cortimap

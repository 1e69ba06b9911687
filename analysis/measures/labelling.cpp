#include "analysis/measures/labelling.hpp"

#include "analysis/measures/map_quality.hpp"

namespace cortimap {

Votes votes_of(const Winners& winners, const Labels& stimulus_labels,
               const std::vector<float>& sample_weights) {
  Votes votes;
  for (Index i = 0; i < std::ssize(stimulus_labels); ++i) {
    if (stimulus_labels[i] != unlabelled)
      votes[{winners.of(i), stimulus_labels[i]}] += sample_weights.empty() ? 1 : sample_weights[i];
  }
  return votes;
}

Labels majority_labels(Index units, const Votes& votes) {
  Labels labels(units, unlabelled);
  std::vector<double> most(units);
  for (const auto& [choice, count] : votes) {
    if (choice.first == no_winner || count <= most[choice.first]) continue;
    most[choice.first] = count;
    labels[choice.first] = choice.second;
  }
  return labels;
}

Labels nearest_labels(const Matrix& weights, const Matrix& examples, const Labels& example_labels,
                      Metric metric) {
  const Winners nearest =
      Codebook(Lattice({.shape = {examples.rows}}), {.metric = among_themselves(metric)}, examples)
          .match(weights);
  Labels labels;
  for (const Index example : nearest.units) {
    labels.push_back(example == no_winner ? unlabelled : example_labels[example]);
  }
  return labels;
}

std::set<std::pair<std::int64_t, std::int64_t>> borders(const Lattice& lattice,
                                                        const Labels& labels) {
  std::set<std::pair<std::int64_t, std::int64_t>> pairs;
  for (const auto& [a, b] : lattice.neighbour_pairs()) {
    if (labels[a] == labels[b] || labels[a] == unlabelled || labels[b] == unlabelled) continue;
    pairs.emplace(labels[a], labels[b]);
    pairs.emplace(labels[b], labels[a]);
  }
  return pairs;
}

}  // namespace cortimap

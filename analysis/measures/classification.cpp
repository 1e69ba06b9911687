#include "analysis/measures/classification.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measures/map_quality.hpp"
#include "analysis/measures/statistics.hpp"
#include "sim/data/scaling.hpp"

namespace cortimap {
namespace {

/// Between the means of every two classes that have a winner. Missing values are left out.
std::vector<double> class_distances(const Matrix& points, const Table& labelled,
                                    const Winners& winners, const OnlineRule& rule) {
  Matrix means(std::ssize(labelled.label_names), points.columns);
  Matrix counts = means;
  std::vector<bool> is_present(means.rows);
  std::vector<float> point;
  for (Index i = 0; i < points.rows; ++i) {
    const Index label = labelled.labels[i];
    if (label == unlabelled || winners.of(i) == no_winner) continue;
    is_present[label] = true;
    point.assign(points.row(i).begin(), points.row(i).end());
    for (const Index f : rule.unsearched) point[f] = missing;
    if (goes_by_angle(rule.metric)) scale_to_unit_length(point);
    for (Index f = 0; f < points.columns; ++f) {
      if (!std::isnan(point[f]))
        means(label, f) += (point[f] - means(label, f)) / ++counts(label, f);
    }
  }
  for (std::size_t i = 0; i < means.values.size(); ++i) {
    if (counts.values[i] == 0) means.values[i] = missing;
  }
  std::vector<double> distances;
  for (Index a = 0; a < means.rows; ++a) {
    for (Index b = 0; b < a; ++b) {
      if (is_present[a] && is_present[b])
        distances.push_back(distance_between(means.row(a), means.row(b), {}, rule.metric));
    }
  }
  return distances;
}

}  // namespace

Labels completed_labels(const Matrix& weights, Labels labels, Metric metric) {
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
      nearest_labels({weights.columns, rows[0]}, {weights.columns, rows[1]}, known, metric);
  auto next = nearest.begin();
  for (std::int64_t& label : labels) label = label == unlabelled ? *next++ : label;
  return labels;
}

double accuracy(const Labels& unit_labels, const Votes& votes) {
  double right = 0;
  double all = 0;
  for (const auto& [choice, count] : votes) {
    all += count;
    if (choice.first != no_winner && unit_labels[choice.first] == choice.second) right += count;
  }
  return all > 0 ? right / all : undefined;
}

std::vector<double> confusion(const Labels& unit_labels, const Votes& votes, Index classes) {
  std::vector<double> counts(classes * classes);
  for (const auto& [choice, count] : votes) {
    const auto [unit, label] = choice;
    if (unit != no_winner && unit_labels[unit] != unlabelled)
      counts[label * classes + unit_labels[unit]] += count;
  }
  return counts;
}

double label_agreement(const Lattice& lattice, const Labels& labels) {
  const auto pairs = lattice.neighbour_pairs();
  return share(std::ranges::count_if(
                   pairs, [&](auto pair) { return labels[pair.first] == labels[pair.second]; }),
               std::ssize(pairs));
}

double class_layout(const Lattice& lattice, const Table& stimuli, const Winners& winners,
                    const OnlineRule& rule) {
  if (std::ranges::count(lattice.periodic(), true) > 0) return undefined;
  Matrix places(winners.stimuli(), 3);
  for (Index i = 0; i < places.rows; ++i) {
    if (winners.of(i) != no_winner)
      std::ranges::copy(lattice.position(lattice.indices(winners.of(i))), places.row(i).begin());
  }
  return spearman_correlation(class_distances(stimuli.values, stimuli, winners, rule),
                              class_distances(places, stimuli, winners, {}));
}

}  // namespace cortimap

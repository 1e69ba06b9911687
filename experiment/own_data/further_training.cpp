#include "experiment/own_data/further_training.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/learning/lvq.hpp"
#include "sim/learning/weighted_rates.hpp"

namespace cortimap {
namespace {

void share_prototypes(TrainedMap& map, const Block& block) {
  std::vector<Index> counts(map.label_names.size());
  for (const std::int64_t label : map.labels) ++counts[label];
  for (Index t = 0; t < block.size(); ++t) {
    const std::int64_t label = block.labels[t];
    const auto most = std::ranges::max_element(counts);
    if (label == unlabelled || 2 * counts[label] + 1 >= *most) continue;
    const Index unit = std::ranges::find(map.labels, most - counts.begin()) - map.labels.begin();
    map.codebook.move(unit, block.stimuli.row(t), 1);
    map.labels[unit] = label;
    --*most;
    ++counts[label];
  }
}

}  // namespace

void train_further(TrainedMap& map, Table rows) {
  const Index units = map.weights.rows;
  map.hits.resize(units);
  const Step seen = std::reduce(map.hits.begin(), map.hits.end());
  if (map.is_lvq) {
    if (rows.labels.empty()) throw Error("a map that learns by LVQ needs rows with labels");
    recode_labels(rows, map.label_names);
    map.label_names = rows.label_names;
  }
  Block block{.first = seen,
              .stimuli = map.prepared(std::move(rows.values)),
              .labels = std::move(rows.labels),
              .sample_weights = std::move(rows.sample_weights)};
  block.widths.assign(block.size(), map.last_widths);
  for (Step t = seen; t < seen + block.size(); ++t)
    block.rates.push_back(static_cast<float>(std::clamp(share(units, t + 1), 0.01, 0.3)));

  Winners winners;
  if (map.is_lvq) {
    share_prototypes(map, block);
    Lvq().learn(map.codebook, block, map.labels, {});
    winners = map.codebook.match(block.stimuli);
  } else {
    weigh_rates(block);
    winners = map.codebook.learn(block);
    map.labels.clear();
  }
  for (Index t = 0; t < block.size(); ++t) {
    if (winners.of(t) != no_winner) ++map.hits[winners.of(t)];
  }
  map.take_codebook();
}

}  // namespace cortimap

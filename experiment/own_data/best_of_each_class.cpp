#include "experiment/own_data/best_of_each_class.hpp"

namespace cortimap {

Winners best_of_each_class(const TrainedMap& map, const Matrix& rows) {
  const Table prototypes{map.codebook.weights()};
  const OnlineRule search{.metric = map.codebook.rule().metric,
                          .unsearched = map.codebook.rule().unsearched};
  Labels labels = map.labels;
  for (const Index unit : map.codebook.silenced_units()) labels.at(unit) = unlabelled;
  Winners best = Winners::none(rows.rows, std::ssize(map.label_names));
  for (Index label = 0; label < best.count; ++label) {
    std::vector<Index> members;
    for (Index unit = 0; unit < std::ssize(labels); ++unit) {
      if (labels[unit] == label) members.push_back(unit);
    }
    if (members.empty()) continue;
    const Winners among = Codebook(Lattice({.shape = {std::ssize(members)}}), search,
                                   prototypes.pick(members).values, map.codebook.periods())
                              .match(rows);
    for (Index row = 0; row < rows.rows; ++row) {
      if (among.of(row) != no_winner)
        best.units[row * best.count + label] = static_cast<std::int32_t>(members[among.of(row)]);
    }
  }
  return best;
}

}  // namespace cortimap

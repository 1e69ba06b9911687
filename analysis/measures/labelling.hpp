#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "sim/kernels/codebook.hpp"

/// Maps whose units carry labels. A label is a code from 0, or `unlabelled`.
namespace cortimap {

using Labels = std::vector<std::int64_t>;
inline constexpr std::int64_t unlabelled = -1;

/// For each winner, which may be no_winner, and each label: how many stimuli.
using Votes = std::map<std::pair<Index, std::int64_t>, double>;
/// Of the stimuli that have a label. Each counts as many times as its weight says, or once.
Votes votes_of(const Winners& winners, const Labels& stimulus_labels,
               const std::vector<float>& sample_weights = {});

/// Each unit takes the commonest label of the stimuli that it wins; the lowest code breaks a tie.
Labels majority_labels(Index units, const Votes& votes);
/// Each unit takes the label of the example that is nearest to its weights.
Labels nearest_labels(const Matrix& weights, const Matrix& examples, const Labels& example_labels,
                      Metric metric = Metric::euclidean);

/// The pairs of different labels that lie side by side somewhere, each in both orders.
std::set<std::pair<std::int64_t, std::int64_t>> borders(const Lattice& lattice,
                                                        const Labels& labels);

}  // namespace cortimap

#include "sim/learning/batch.hpp"

#include <algorithm>
#include <cmath>

#include "sim/kernels/in_runs.hpp"

namespace cortimap {
namespace {

/// For each winner, the sums of its samples' features and then of their weights: one sum of
/// weights, or with missing values one for each feature. In double precision and in the order of
/// the samples.
struct Sums {
  Index features;
  Index width;
  std::vector<double> values;
  std::vector<bool> is_won;

  Sums(Index units, const Matrix& samples, std::span<const float> sample_weights,
       const Winners& winners)
      : features(samples.columns), width(features + 1), is_won(units) {
    if (std::ranges::any_of(samples.values, [](float x) { return std::isnan(x); }))
      width = 2 * features;
    values.resize(units * width);
    for (Index i = 0; i < samples.rows; ++i) {
      if (winners.of(i) == no_winner) continue;
      is_won[winners.of(i)] = true;
      const double weight = sample_weights.empty() ? 1 : sample_weights[i];
      double* sums = &values[winners.of(i) * width];
      const float* x = samples.row(i).data();
      if (width == features + 1 && features > 1) {
#pragma omp simd
        for (Index f = 0; f < features; ++f) sums[f] += weight * x[f];
        sums[features] += weight;
        continue;
      }
      for (Index f = 0; f < features; ++f) {
        if (std::isnan(x[f])) continue;
        sums[f] += weight * x[f];
        sums[features + f] += weight;
      }
    }
  }

  Index weight_of(Index feature) const { return std::min(features + feature, width - 1); }
};

}  // namespace

void learn_batch(Codebook& codebook, const Matrix& samples, std::span<const float> sample_weights,
                 Widths widths) {
  const FlushDenormals flush;
  const Index units = codebook.lattice().units();
  const Winners winners = codebook.match(samples);
  const Sums sums(units, samples, sample_weights, winners);
  const Contest& contest = codebook.contest();

  Matrix weights = codebook.weights();
  in_runs(units, units * sums.width, [&](Index first, Index count) {
    Cooperation cooperation(contest, codebook.rule().neighbourhood);
    std::vector<double> total(sums.width);
    for (Index unit = first; unit < first + count; ++unit) {
      if (contest.is_silenced(unit)) continue;
      // The neighbourhood is symmetric, so the unit's own says how strongly each winner pulls it.
      cooperation.spread(contest, std::array{unit}, 1, widths);
      std::ranges::fill(total, 0.0);
      cooperation.for_each_pull(contest, [&](Index winner, double pull) {
        if (!sums.is_won[winner]) return;
        const double* own = &sums.values[winner * sums.width];
#pragma omp simd
        for (Index i = 0; i < sums.width; ++i) total[i] += pull * own[i];
      });
      for (Index f = 0; f < weights.columns; ++f) {
        if (total[sums.weight_of(f)] > 0)
          weights(unit, f) = static_cast<float>(total[f] / total[sums.weight_of(f)]);
      }
    }
  });

  std::vector<std::int64_t> wins = codebook.wins();
  for (const Index winner : winners.units) {
    if (winner != no_winner) ++wins[winner];
  }
  codebook.restore(weights, wins);
}

}  // namespace cortimap

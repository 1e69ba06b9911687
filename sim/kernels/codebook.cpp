#include "sim/kernels/codebook.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/parallel.hpp"
#include "sim/kernels/denormals.hpp"

namespace cortimap {
namespace {

/// Work on fewer weights than this is over before another thread could help.
constexpr Index weights_per_task = 1 << 18;

/// Calls `work(first, count)` on runs of items, on all threads where that pays.
template <class Work>
void in_runs(Index items, Index weights_per_item, const Work& work) {
  if (items * weights_per_item < 2 * weights_per_task) return work(0, items);
  const Index run = divide_up(weights_per_task, weights_per_item);
  parallel_for(divide_up(items, run), [&](Index task) {
    const FlushDenormals flush;
    work(task * run, std::min(run, items - task * run));
  });
}

bool is_absent(std::span<const float> stimulus) {
  return std::ranges::all_of(stimulus, [](float x) { return std::isnan(x); });
}

}  // namespace

Codebook::Codebook(const Lattice& lattice, const OnlineRule& rule, const Matrix& weights,
                   std::vector<float> periods, const std::vector<Index>& silenced)
    : rule_(rule),
      contest_(lattice, rule.contest, silenced),
      cooperation_(contest_, rule.neighbourhood, rule.leak),
      weights_(contest_.tiling(), weights, std::move(periods)),
      scores_(contest_.tiling().slots()) {}

void Codebook::restore(const Matrix& weights, const std::vector<std::int64_t>& wins) {
  weights_ = TiledWeights(contest_.tiling(), weights, weights_.periods());
  contest_.set_wins(wins);
}

void Codebook::score(std::span<const float> stimulus, std::span<float> scores) const {
  in_runs(contest_.tiling().tiles(), weights_.features() * tile_size,
          [&](Index first, Index count) {
            weights_.score(rule_.metric, stimulus, first, count, &scores[first * tile_size]);
          });
}

void Codebook::adapt(std::span<const float> stimulus) {
  const std::span<const Index> tiles = cooperation_.tiles();
  in_runs(std::ssize(tiles), weights_.features() * tile_size, [&](Index first, Index count) {
    weights_.adapt(rule_.adaptation, stimulus, tiles.subspan(first, count),
                   cooperation_.pulls().data());
  });
}

Winners Codebook::learn(const Block& block) {
  const FlushDenormals flush;
  const Index count = rule_.contest.winners;
  Winners winners{count, std::vector<Index>(block.size() * count, no_winner)};
  for (Index t = 0; t < block.size(); ++t) {
    const std::span<const float> stimulus = block.stimuli.row(t);
    if (is_absent(stimulus)) continue;
    const std::span<Index> best = std::span(winners.units).subspan(t * count, count);
    score(stimulus, scores_);
    contest_.compete(scores_, best);
    if (rule_.contest.share_ties) {
      cooperation_.spread(contest_, tied_with(best.front(), contest_.by_unit(scores_)),
                          block.rates[t], block.widths[t]);
    } else {
      cooperation_.spread(contest_, best, block.rates[t], block.widths[t]);
    }
    adapt(stimulus);
  }
  return winners;
}

Winners Codebook::match(const Matrix& stimuli, Index count) const {
  const FlushDenormals flush;
  Winners winners{count, std::vector<Index>(stimuli.rows * count, no_winner)};
  in_runs(stimuli.rows, std::ssize(scores_) * weights_.features(), [&](Index first, Index size) {
    AlignedFloats scores(scores_.size());
    for (Index i = first; i < first + size; ++i) {
      if (is_absent(stimuli.row(i))) continue;
      score(stimuli.row(i), scores);
      contest_.rank(scores, std::span(winners.units).subspan(i * count, count));
    }
  });
  return winners;
}

std::vector<double> Codebook::scores(std::span<const float> stimulus) const {
  AlignedFloats by_slot(scores_.size());
  score(stimulus, by_slot);
  return contest_.by_unit(by_slot);
}

std::vector<float> Codebook::pulls(std::span<const Index> winners, Widths widths) const {
  Cooperation cooperation = cooperation_;
  cooperation.spread(contest_, winners, 1, widths);
  std::vector<float> by_unit(lattice().units());
  for (const Index tile : cooperation.tiles()) {
    for (Index slot = tile * tile_size; slot < (tile + 1) * tile_size; ++slot) {
      const Index unit = contest_.tiling().units()[slot];
      if (unit != Tiling::empty) by_unit[unit] = cooperation.pulls()[slot];
    }
  }
  return by_unit;
}

}  // namespace cortimap

#include "sim/kernels/codebook.hpp"

#include <algorithm>
#include <cmath>

#include "sim/kernels/in_runs.hpp"

namespace cortimap {
namespace {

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
      scores_(contest_.tiling().slots()) {
  plant_boxes();
}

void Codebook::plant_boxes() {
  constexpr Index most_features = 8;
  constexpr Index fewest_tiles = 100;
  const ContestRule& contest = rule_.contest;
  const bool nearest_wins = rule_.metric == Metric::euclidean && contest.winners == 1 &&
                            !contest.conscience && !contest.share_ties &&
                            contest.lateral_inhibition == 0;
  const bool units_approach = rule_.adaptation == Adaptation::toward &&
                              rule_.neighbourhood.shape != Neighbourhood::Shape::mexican_hat;
  if (nearest_wins && units_approach && weights_.features() <= most_features &&
      contest_.tiling().tiles() >= fewest_tiles) {
    boxes_.emplace(contest_, weights_);
  }
}

void Codebook::restore(const Matrix& weights, const std::vector<std::int64_t>& wins) {
  weights_ = TiledWeights(contest_.tiling(), weights, weights_.periods());
  contest_.set_wins(wins);
  plant_boxes();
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
    if (boxes_) {
      best[0] = boxes_->nearest_and_tighten(contest_, weights_, stimulus);
      contest_.count_win(best[0]);
    } else {
      score(stimulus, scores_);
      contest_.compete(scores_, best);
    }
    if (rule_.contest.share_ties) {
      cooperation_.spread(contest_, tied_with(best.front(), contest_.by_unit(scores_)),
                          block.rates[t], block.widths[t]);
    } else {
      cooperation_.spread(contest_, best, block.rates[t], block.widths[t]);
    }
    adapt(stimulus);
    if (boxes_) boxes_->follow(cooperation_, weights_, stimulus);
  }
  return winners;
}

Winners Codebook::match(const Matrix& stimuli, Index count) const {
  const FlushDenormals flush;
  Winners winners{count, std::vector<Index>(stimuli.rows * count, no_winner)};
  const BoxTree* boxes = boxes_ && count <= 2 ? &*boxes_ : nullptr;
  constexpr Index slots_in_a_search = 1000;
  const Index slots = boxes != nullptr ? slots_in_a_search : std::ssize(scores_);
  in_runs(stimuli.rows, slots * weights_.features(), [&](Index first, Index size) {
    AlignedFloats scores(boxes != nullptr ? 0 : slots);
    for (Index i = first; i < first + size; ++i) {
      if (is_absent(stimuli.row(i))) continue;
      const std::span<Index> best = std::span(winners.units).subspan(i * count, count);
      if (boxes != nullptr) {
        for (Index& unit : best) unit = boxes->nearest(contest_, weights_, stimuli.row(i), best[0]);
      } else {
        score(stimuli.row(i), scores);
        contest_.rank(scores, best);
      }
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

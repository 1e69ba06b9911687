#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sim/kernels/block.hpp"
#include "sim/kernels/box_tree.hpp"
#include "sim/kernels/cooperation.hpp"
#include "sim/kernels/tiled_weights.hpp"

namespace cortimap {

struct OnlineRule {
  Metric metric = Metric::euclidean;
  ContestRule contest;
  Neighbourhood neighbourhood;
  double leak = 0;
  Adaptation adaptation = Adaptation::toward;
  std::vector<Index> unsearched{};  ///< features that are learnt but take no part in the search
};

/// For each of some stimuli, its best units in order.
struct Winners {
  Index count = 1;                  ///< for each stimulus
  std::vector<std::int32_t> units;  ///< stimulus x rank; no_winner for a stimulus that is all NaN

  static Winners none(Index stimuli, Index ranks) {
    return {ranks, std::vector<std::int32_t>(stimuli * ranks, no_winner)};
  }

  void set(Index stimulus, std::span<const Index> best) {
    std::ranges::copy(best, &units[stimulus * count]);
  }
  std::vector<Index> all_of(Index stimulus) const {
    return {units.begin() + stimulus * count, units.begin() + (stimulus + 1) * count};
  }
  Index stimuli() const { return std::ssize(units) / count; }
  Index of(Index stimulus, Index rank = 0) const { return units[stimulus * count + rank]; }
};

/// A weight vector for each unit of a lattice, and competitive learning on them.
class Codebook {
 public:
  /// `periods`: see TiledWeights. `silenced` units never win or learn.
  Codebook(const Lattice& lattice, const OnlineRule& rule, const Matrix& weights,
           std::vector<float> periods = {}, const std::vector<Index>& silenced = {});

  const Lattice& lattice() const { return contest_.tiling().lattice(); }
  const OnlineRule& rule() const { return rule_; }
  Matrix weights() const { return weights_.untiled(contest_.tiling()); }
  const Contest& contest() const { return contest_; }
  const std::vector<float>& periods() const { return weights_.periods(); }
  /// With NaN for the features that are not searched, so that distances leave them out.
  Matrix searched_weights() const;
  const std::vector<std::int64_t>& wins() const { return contest_.wins(); }
  void restore(const Matrix& weights, const std::vector<std::int64_t>& wins);

  /// For each stimulus in turn: competition, cooperation, adaptation. Gives the winners.
  Winners learn(const Block& block);

  // For rules that move single units.
  struct Match {
    Index unit;
    float score;
  };
  /// Counts a win for the first.
  std::array<Match, 2> compete_for_two(std::span<const float> stimulus);
  void move(Index unit, std::span<const float> stimulus, float pull);

  /// The best units for each stimulus, with no conscience and no learning.
  Winners match(const Matrix& stimuli, Index count = 1) const;
  /// Each unit's score for a stimulus, the best lowest; infinite for a silenced unit.
  std::vector<double> scores(std::span<const float> stimulus) const;
  /// The strength with which each unit would learn, for a rate of 1.
  std::vector<float> pulls(std::span<const Index> winners, Widths widths) const;

 private:
  void score(std::span<const float> stimulus, std::span<float> scores) const;
  void adapt(std::span<const float> stimulus);
  void plant_boxes();
  /// The stimulus, or its copy in `buffer` with NaN for what is not searched; empty if nothing is
  /// left.
  std::span<const float> searched(std::span<const float> stimulus,
                                  std::vector<float>& buffer) const;
  void match_group(const Matrix& stimuli, Index first, Index size, Winners& winners) const;

  OnlineRule rule_;
  Contest contest_;
  Cooperation cooperation_;
  TiledWeights weights_;
  AlignedFloats scores_;
  std::optional<BoxTree> boxes_;  ///< where they apply and pay
};

}  // namespace cortimap

#include "sim/kernels/codebook.hpp"

#include <algorithm>
#include <cmath>

#include "sim/kernels/in_runs.hpp"

namespace cortimap {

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

Matrix Codebook::searched_weights() const {
  Matrix result = weights();
  for (const Index feature : rule_.unsearched) {
    for (Index unit = 0; unit < result.rows; ++unit) result(unit, feature) = missing;
  }
  return result;
}

std::span<const float> Codebook::searched(std::span<const float> stimulus,
                                          std::vector<float>& buffer) const {
  if (!rule_.unsearched.empty()) {
    buffer.assign(stimulus.begin(), stimulus.end());
    for (const Index feature : rule_.unsearched) buffer[feature] = missing;
    stimulus = buffer;
  }
  return std::ranges::all_of(stimulus, [](float x) { return std::isnan(x); }) ? stimulus.first(0)
                                                                              : stimulus;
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
  Winners winners = Winners::none(block.size(), rule_.contest.winners);
  std::vector<Index> best(winners.count);
  std::vector<float> buffer;
  for (Index t = 0; t < block.size(); ++t) {
    const std::span<const float> stimulus = block.stimuli.row(t);
    const std::span<const float> sought = searched(stimulus, buffer);
    if (sought.empty()) continue;

    if (boxes_) {
      best[0] = boxes_->nearest_and_tighten(contest_, weights_, sought);
      contest_.count_win(best[0]);
    } else {
      score(sought, scores_);
      contest_.compete(scores_, best);
    }
    winners.set(t, best);
    if (rule_.contest.share_ties) {
      cooperation_.spread(contest_, tied_with(best.front(), contest_.by_unit(scores_)),
                          block.rates[t], block.widths[t]);
    } else {
      cooperation_.spread(contest_, best, block.rates[t], block.widths[t]);
    }
    adapt(stimulus);
    if (boxes_)
      boxes_->follow(cooperation_.tiles(), cooperation_.pulls().data(), weights_, stimulus);
  }
  return winners;
}

std::array<Codebook::Match, 2> Codebook::compete_for_two(std::span<const float> stimulus) {
  std::vector<float> buffer;
  std::array<Match, 2> best{{{no_winner, 0}, {no_winner, 0}}};
  const std::span<const float> sought = searched(stimulus, buffer);
  if (sought.empty()) return best;
  score(sought, scores_);
  for (Match& match : best) {
    contest_.rank(scores_, std::span(&match.unit, 1));
    if (match.unit != no_winner)
      match.score = std::exchange(scores_[contest_.tiling().slot_of(match.unit)], INFINITY);
  }
  contest_.count_win(best[0].unit);
  return best;
}

void Codebook::move(Index unit, std::span<const float> stimulus, float pull) {
  boxes_.reset();
  weights_.move(contest_.tiling().slot_of(unit), stimulus, pull);
}

void Codebook::match_group(const Matrix& stimuli, Index first, Index size, Winners& winners) const {
  std::vector<std::vector<float>> buffers(size);
  std::vector<std::span<const float>> sought(size);
  for (Index i = 0; i < size; ++i) sought[i] = searched(stimuli.row(first + i), buffers[i]);
  std::vector<Index> best(winners.count);
  if (boxes_ && winners.count <= 2) {
    for (Index i = 0; i < size; ++i) {
      if (sought[i].empty()) continue;
      best[0] = no_winner;
      for (Index& unit : best) unit = boxes_->nearest(contest_, weights_, sought[i], best[0]);
      winners.set(first + i, best);
    }
    return;
  }
  // The whole group sees each run of tiles while that is in the cache.
  const Index tiles = contest_.tiling().tiles();
  const Index run = 4 * divide_up(128, weights_.features());
  thread_local AlignedFloats scores;
  scores.resize(size * tiles * tile_size);
  for (Index tile = 0; tile < tiles; tile += run) {
    for (Index i = 0; i < size; ++i) {
      if (!sought[i].empty())
        weights_.score(rule_.metric, sought[i], tile, std::min(run, tiles - tile),
                       &scores[(i * tiles + tile) * tile_size]);
    }
  }
  for (Index i = 0; i < size; ++i) {
    if (sought[i].empty()) continue;
    contest_.rank(std::span(scores).subspan(i * tiles * tile_size, tiles * tile_size), best);
    winners.set(first + i, best);
  }
}

Winners Codebook::match(const Matrix& stimuli, Index count) const {
  const FlushDenormals flush;
  Winners winners = Winners::none(stimuli.rows, count);
  constexpr Index slots_in_a_search = 1000;
  const Index slots = boxes_ && count <= 2 ? slots_in_a_search : std::ssize(scores_);
  const Index group = std::clamp<Index>((1 << 16) / slots, 1, 32);
  in_runs(divide_up(stimuli.rows, group), group * slots * weights_.features(),
          [&](Index first, Index size) {
            for (Index row = first * group; row < (first + size) * group; row += group) {
              match_group(stimuli, row, std::min(group, stimuli.rows - row), winners);
            }
          });
  return winners;
}

std::vector<double> Codebook::scores(std::span<const float> stimulus) const {
  AlignedFloats by_slot(scores_.size());
  std::vector<float> buffer;
  if (const auto sought = searched(stimulus, buffer); !sought.empty()) score(sought, by_slot);
  return contest_.by_unit(by_slot);
}

std::vector<float> Codebook::pulls(std::span<const Index> winners, Widths widths) const {
  Cooperation cooperation = cooperation_;
  cooperation.spread(contest_, winners, 1, widths);
  std::vector<float> by_unit(lattice().units());
  cooperation.for_each_pull(contest_, [&](Index unit, float pull) { by_unit[unit] = pull; });
  return by_unit;
}

}  // namespace cortimap

#include "sim/kernels/box_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sim/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/kernels/box_tree.cpp"
#include <hwy/foreach_target.h>

#include "sim/kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace cortimap::HWY_NAMESPACE {
namespace {

using Level = BoxTree::Level;

/// Boxes are padded by this share of the numbers involved, so that no rounding leaves a unit
/// outside.
constexpr float slack = 4e-7F;

HWY_INLINE float lowest_in_tile(const float* values) {
  Vector lowest = load(values);
  for (Index part = lanes; part < tile_size; part += lanes)
    lowest = hn::Min(lowest, load(values + part));
  return min_of(lowest);
}

HWY_INLINE float highest_in_tile(const float* values) {
  Vector highest = load(values);
  for (Index part = lanes; part < tile_size; part += lanes)
    highest = hn::Max(highest, load(values + part));
  return hn::GetLane(hn::MaxOfLanes(floats, highest));
}

/// The first lane that holds this value, which must be there.
HWY_INLINE Index lane_of(const float* values, float value) {
  for (Index part = 0;; part += lanes) {
    const Index lane = hn::FindFirstTrue(floats, hn::Eq(load(values + part), all(value)));
    if (lane >= 0) return part + lane;
  }
}

/// Fits a box around a tile of the level below, given as feature x lane.
HWY_INLINE void fit(Level& level, Index box, Index features, const float* low, const float* high,
                    const float* barred) {
  const Index slot = level.tiling.slot_of(box);
  const Index first = slot / tile_size * features * tile_size + slot % tile_size;
  for (Index f = 0; f < features; ++f) {
    Vector lowest = all(INFINITY);
    Vector highest = all(-INFINITY);
    for (Index part = 0; part < tile_size; part += lanes) {
      const Vector absent = barred != nullptr ? load(barred + part) : all(0);
      lowest = hn::Min(lowest, hn::Add(load(low + f * tile_size + part), absent));
      highest = hn::Max(highest, hn::Sub(load(high + f * tile_size + part), absent));
    }
    level.low[first + f * tile_size] = min_of(lowest);
    level.high[first + f * tile_size] = hn::GetLane(hn::MaxOfLanes(floats, highest));
  }
}

void fit_box(std::span<Level> levels, Index depth, Index box, const Contest& contest,
             const TiledWeights& weights) {
  const Index features = weights.features();
  if (depth == 0) {
    fit(levels[0], box, features, weights.tile(box), weights.tile(box),
        &contest.barred()[box * tile_size]);
  } else {
    const Level& below = levels[depth - 1];
    const Index first = box * features * tile_size;
    fit(levels[depth], box, features, &below.low[first], &below.high[first], nullptr);
  }
}

struct Search {
  std::span<const Level> levels;
  std::span<Level> tightened;  ///< the same levels, or none
  const Contest* contest;
  const TiledWeights* weights;
  const float* x;
  Index excluded;
  float best = std::numeric_limits<float>::max();
  Index winner = no_winner;
};

/// For each box of a tile, a squared distance that none of its units is nearer than.
HWY_INLINE void bound(const Search& search, const Level& level, Index tile, float* bounds) {
  const Index features = search.weights->features();
  for (Index part = 0; part < tile_size; part += lanes) {
    const Index first = tile * features * tile_size + part;
    Vector sum = all(0);
    for (Index f = 0; f < features; ++f) {
      if (std::isnan(search.x[f])) continue;
      const Vector x = all(search.x[f]);
      const Vector low = load(&level.low[first + f * tile_size]);
      const Vector high = load(&level.high[first + f * tile_size]);
      Vector gap = hn::Max(hn::Sub(low, x), hn::Sub(x, high));
      if (const float period = search.weights->periods()[f]; period > 0) {
        const Vector centre = hn::Mul(hn::Add(low, high), all(0.5F));
        const Vector size =
            hn::Add(hn::Add(hn::Abs(low), hn::Abs(high)), all(std::abs(search.x[f]) + period));
        const Vector half = hn::MulAdd(size, all(slack), hn::Sub(high, centre));
        gap = hn::Sub(hn::Abs(wrapped(hn::Sub(x, centre), period)), half);
      }
      gap = hn::Max(gap, all(0));
      sum = hn::MulAdd(gap, gap, sum);
    }
    const auto is_empty = hn::Gt(load(&level.low[first]), load(&level.high[first]));
    store(hn::IfThenElse(is_empty, all(INFINITY), sum), bounds + part);
  }
}

HWY_INLINE void scan(Search& search, Index tile) {
  std::array<float, tile_size> scores;
  const TiledWeights& weights = *search.weights;
  weights.score(Metric::euclidean, {search.x, static_cast<std::size_t>(weights.features())}, tile,
                1, scores.data());
  const Tiling& tiling = search.contest->tiling();
  if (search.excluded != no_winner && tiling.slot_of(search.excluded) / tile_size == tile) {
    scores[tiling.slot_of(search.excluded) % tile_size] = INFINITY;
  }
  for (Index part = 0; part < tile_size; part += lanes) {
    store(hn::Add(load(&scores[part]), load(&search.contest->barred()[tile * tile_size + part])),
          &scores[part]);
  }
  const float lowest = lowest_in_tile(scores.data());
  if (!(lowest <= search.best)) return;
  const Index unit = tiling.units()[tile * tile_size + lane_of(scores.data(), lowest)];
  if (lowest == search.best && unit > search.winner) return;
  search.best = lowest;
  search.winner = unit;
}

/// Enters the boxes of one tile of a level, the nearest first.
void descend(Search& search, Index depth, Index tile) {
  const Level& level = search.levels[depth];
  std::array<float, tile_size> bounds;
  bound(search, level, tile, bounds.data());
  while (true) {
    const float nearest = lowest_in_tile(bounds.data());
    if (!(nearest <= search.best)) return;
    const Index lane = lane_of(bounds.data(), nearest);
    for (Index part = 0; part < tile_size; part += lanes) {
      const auto is_entered =
          hn::Eq(hn::Iota(floats, static_cast<float>(part)), all(static_cast<float>(lane)));
      store(hn::IfThenElse(is_entered, all(INFINITY), load(&bounds[part])), &bounds[part]);
    }
    const Index box = level.tiling.units()[tile * tile_size + lane];
    const Index before = search.winner;
    if (depth == 0) {
      scan(search, box);
    } else {
      descend(search, depth - 1, box);
    }
    // A box that was entered in vain may have grown slack.
    if (search.winner == before && !search.tightened.empty()) {
      fit_box(search.tightened, depth, box, *search.contest, *search.weights);
    }
  }
}

Index find_nearest(std::span<const Level> levels, std::span<Level> tightened,
                   const Contest& contest, const TiledWeights& weights, const float* x,
                   Index excluded) {
  Search search{levels, tightened, &contest, &weights, x, excluded};
  descend(search, std::ssize(levels) - 1, 0);
  return search.winner;
}

HWY_INLINE void note_pull(Level& level, Index box, float pull) {
  const Index slot = level.tiling.slot_of(box);
  level.pulls[slot] = pull;
  if (std::exchange(level.is_pulled[slot / tile_size], 1) == 0)
    level.pulled_tiles.push_back(slot / tile_size);
}

HWY_INLINE void widen(float* lows, float* highs, float value, float period, Vector pull) {
  const Vector low = load(lows);
  const Vector high = load(highs);
  Vector down = hn::Sub(all(value), low);
  Vector up = hn::Sub(all(value), high);
  if (period > 0) {
    // Where the box reaches the point opposite the stimulus, its units may go either way round.
    up = hn::Add(up, hn::Sub(wrapped(down, period), down));
    down = wrapped(down, period);
    const auto is_torn = hn::Gt(hn::Max(hn::Abs(up), hn::Abs(down)), all(0.499F * period));
    down = hn::IfThenElse(is_torn, all(-0.5F * period), down);
    up = hn::IfThenElse(is_torn, all(0.5F * period), up);
  }
  const Vector margin = hn::Mul(
      hn::Add(hn::Add(hn::Abs(low), hn::Abs(high)), all(std::abs(value) + period)), all(slack));
  const auto moves = hn::And(hn::Gt(pull, all(0)), hn::Le(low, high));
  store(hn::IfThenElse(moves, hn::Sub(hn::MulAdd(pull, hn::Min(down, all(0)), low), margin), low),
        lows);
  store(hn::IfThenElse(moves, hn::Add(hn::MulAdd(pull, hn::Max(up, all(0)), high), margin), high),
        highs);
}

void widen_boxes(std::span<Level> levels, std::span<const Index> tiles, const float* unit_pulls,
                 const TiledWeights& weights, const float* x) {
  for (const Index tile : tiles) {
    note_pull(levels[0], tile, highest_in_tile(unit_pulls + tile * tile_size));
  }
  const Index features = weights.features();
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    Level& level = levels[depth];
    for (const Index tile : level.pulled_tiles) {
      level.is_pulled[tile] = 0;
      float* pulls = &level.pulls[tile * tile_size];
      if (depth + 1 < levels.size()) note_pull(levels[depth + 1], tile, highest_in_tile(pulls));
      for (Index part = 0; part < tile_size; part += lanes) {
        const Vector pull = load(pulls + part);
        store(all(0), pulls + part);
        for (Index f = 0; f < features; ++f) {
          const Index at = (tile * features + f) * tile_size + part;
          if (!std::isnan(x[f]))
            widen(&level.low[at], &level.high[at], x[f], weights.periods()[f], pull);
        }
      }
    }
    level.pulled_tiles.clear();
  }
}

}  // namespace
}  // namespace cortimap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cortimap {

HWY_EXPORT(fit_box);
HWY_EXPORT(find_nearest);
HWY_EXPORT(widen_boxes);

BoxTree::BoxTree(const Contest& contest, const TiledWeights& weights) {
  do {
    const Tiling& below = levels_.empty() ? contest.tiling() : levels_.back().tiling;
    std::vector<Index> shape(below.counts().begin(), below.counts().end());
    std::erase(shape, 1);
    Tiling tiling(Lattice({.shape = shape.empty() ? std::vector<Index>{1} : shape}));
    const Index size = tiling.slots() * weights.features();
    const Index slots = tiling.slots();
    levels_.push_back({std::move(tiling), AlignedFloats(size, INFINITY),
                       AlignedFloats(size, -INFINITY), AlignedFloats(slots),
                       std::vector<int>(slots / tile_size)});
    for (Index box = 0; box < levels_.back().tiling.lattice().units(); ++box) {
      HWY_DYNAMIC_DISPATCH(fit_box)(levels_, std::ssize(levels_) - 1, box, contest, weights);
    }
  } while (levels_.back().tiling.tiles() > 1);
}

Index BoxTree::nearest(const Contest& contest, const TiledWeights& weights,
                       std::span<const float> stimulus, Index excluded) const {
  return HWY_DYNAMIC_DISPATCH(find_nearest)(levels_, {}, contest, weights, stimulus.data(),
                                            excluded);
}

Index BoxTree::nearest_and_tighten(const Contest& contest, const TiledWeights& weights,
                                   std::span<const float> stimulus) {
  return HWY_DYNAMIC_DISPATCH(find_nearest)(levels_, levels_, contest, weights, stimulus.data(),
                                            no_winner);
}

void BoxTree::follow(std::span<const Index> tiles, const float* pulls, const TiledWeights& weights,
                     std::span<const float> stimulus) {
  HWY_DYNAMIC_DISPATCH(widen_boxes)(levels_, tiles, pulls, weights, stimulus.data());
}

void BoxTree::refit(const Contest& contest, const TiledWeights& weights, Index first_tile,
                    Index tile_count) {
  Index last_tile = first_tile + tile_count - 1;
  for (Index depth = 0; depth < std::ssize(levels_);
       ++depth, first_tile /= tile_size, last_tile /= tile_size) {
    for (Index box = first_tile; box <= last_tile; ++box)
      HWY_DYNAMIC_DISPATCH(fit_box)(levels_, depth, box, contest, weights);
  }
}

}  // namespace cortimap
#endif

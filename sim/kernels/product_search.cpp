#include "sim/kernels/product_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "sim/kernels/rows.hpp"
#include "sim/kernels/subspace.hpp"
#include "sim/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/kernels/product_search.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "sim/kernels/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace cortimap::HWY_NAMESPACE {
namespace {

/// Scores are looked through in runs of this many, which have a bit each in one word.
constexpr Index run = 64;

/// The scores of one stimulus, and which of them lie under a limit.
struct Scores {
  float* values;
  Index runs;
  float* lows;  ///< run x lane

  HWY_INLINE void note_lows(Index i) const {
    Vector low = load(values + i * run);
    for (Index slot = lanes; slot < run; slot += lanes)
      low = hn::Min(low, load(values + i * run + slot));
    store(low, lows + i * lanes);
  }

  HWY_INLINE float lowest() const {
    Vector lowest = load(lows);
    for (Index i = 1; i < runs; ++i) lowest = hn::Min(lowest, load(lows + i * lanes));
    return min_of(lowest);
  }

  HWY_INLINE std::uint64_t bits_under(Index i, float limit) const {
    std::uint64_t bits = 0;
    for (Index slot = 0; slot < run; slot += lanes)
      bits |= bits_of(hn::Le(load(values + i * run + slot), all(limit))) << slot;
    return bits;
  }

  HWY_INLINE bool has_any_under(Index i, float limit) const {
    return !hn::AllFalse(floats, hn::Le(load(lows + i * lanes), all(limit)));
  }

  /// A unit under the limit, and whether it is the only one. No branch depends on where it is.
  HWY_INLINE std::pair<Index, bool> one_under(float limit) const {
    Index found = 0;
    Index count = 0;
    for (Index i = 0; i < runs; ++i) {
      const auto is_hit = static_cast<Index>(has_any_under(i, limit));
      found = std::max(found, -is_hit & i);
      count += is_hit;
    }
    const std::uint64_t bits = bits_under(found, limit);
    return {found * run + std::countr_zero(bits), count == 1 && std::has_single_bit(bits)};
  }
};

struct Searcher {
  const ProductSearch::Units& units;
  const ProductSearch::Bound& bound;
  Index features = units.weights.columns;
  float rounding = product_rounding(features);
  Index measured = 0;

  HWY_INLINE float measure(const float* x, Index unit) {
    ++measured;
    return squared_gap(x, units.weights.row(unit).data(), features);
  }

  /// `length` is that of the centred stimulus, squared.
  HWY_INLINE Index nearest(const float* x, float length, const Scores& scores, float lowest) {
    const auto limit_for = [&](float distance) {
      return distance - length + rounding * (length + std::abs(distance));
    };

    if (!(std::abs(lowest) < INFINITY)) return no_winner;
    const auto [first, is_alone] = scores.one_under(
        bound.axis_count > 0 ? lowest : std::max(lowest, limit_for(lowest + length)));
    if (is_alone && bound.axis_count == 0) return first;

    Index winner = first;
    float least = measure(x, first);
    float limit = limit_for(least);
    for (Index i = 0; i < scores.runs; ++i) {
      if (!scores.has_any_under(i, limit)) continue;
      for (std::uint64_t bits = scores.bits_under(i, limit); bits != 0; bits &= bits - 1) {
        const Index unit = i * run + std::countr_zero(bits);
        if (unit == first || scores.values[unit] > limit) continue;
        const float distance = measure(x, unit);
        if (distance > least || (distance == least && unit > winner)) continue;
        winner = unit;
        least = distance;
        limit = limit_for(least);
      }
    }
    return winner;
  }
};

/// Gives the number of units that had to be measured.
Index search_rows(const ProductSearch::Units& units, const ProductSearch::Bound& bound,
                  const Matrix& stimuli, Index first, Index count, Winners& winners,
                  std::vector<Index>& with_gaps) {
  Searcher searcher{units, bound};
  const Index features = stimuli.columns;
  const Index slots = std::ssize(units.lengths);
  const Index runs = divide_up(slots, run);
  const Index axis_slots = divide_up(bound.depth, tile_size) * tile_size;
  // Enough rows that large factors are seldom fetched, or else so few that their scores stay near.
  const Index group = bound.factors.size() > 150'000
                          ? 64
                          : std::clamp<Index>(512 / slots, 1, 4) * Product::row_group;
  AlignedFloats directions(units.by_angle ? group * features : 0);
  AlignedFloats centred(group * features);
  AlignedFloats projected(bound.axis_count > 0 ? group * axis_slots : 0);
  const Index stride = runs * run + tile_size;  // rows a power of two apart would share cache sets
  AlignedFloats scores(group * stride, INFINITY);
  AlignedFloats lows(group * runs * lanes);
  std::vector<float> lowest(group);
  std::vector<float> lengths(group);

  for (Index row = first; row < first + count; row += group) {
    const Index size = std::min(group, first + count - row);
    const float* rows = stimuli.row(row).data();
    for (Index i = 0; i < size && units.by_angle; ++i) {
      const float* x = rows + i * features;
      const float scale = 1 / std::sqrt(dot(x, x, features));
      for (Index f = 0; f < features; ++f) directions[i * features + f] = scale * x[f];
    }
    if (units.by_angle) rows = directions.data();
    for (Index i = 0; i < size; ++i)
      lengths[i] =
          centre_into(&centred[i * features], rows + i * features, units.centre.data(), features);
    Product product{.rows = size,
                    .depth = bound.depth,
                    .left = centred.data(),
                    .left_row_stride = features,

                    .result_row_stride = stride};
    if (bound.axis_count > 0) {
      Product{.rows = size,
              .depth = features,
              .tiles = axis_slots / tile_size,
              .left = centred.data(),
              .left_row_stride = features,
              .right = bound.axes.data(),
              .result = projected.data(),
              .result_row_stride = axis_slots}
          .compute();
      for (Index i = 0; i < size; ++i) {
        float* own = &projected[i * axis_slots];
        own[bound.axis_count] = std::sqrt(
            std::max(0.0F, lengths[i] * (1 + searcher.rounding) - dot(own, own, axis_slots)));
      }
      product.left = projected.data();
      product.left_row_stride = axis_slots;
    }
    if (features <= 4 * tile_size && row + 2 * group <= stimuli.rows) {
      for (Index i = 0; i < group * features; i += tile_size)
        hwy::Prefetch(stimuli.row(row + group).data() + i);
    }
    const auto scores_of = [&](Index i) {
      return Scores{&scores[i * stride], runs, &lows[i * runs * lanes]};
    };
    // So few at a time that the scores are looked at before they leave the first cache.
    constexpr Index slots_at_a_time = 6 * run;
    for (Index slot = 0; slot < slots; slot += slots_at_a_time) {
      const Index end = std::min(slot + slots_at_a_time, slots);
      product.tiles = (end - slot) / tile_size;
      product.right = &bound.factors[slot * bound.depth];
      product.bias = &units.lengths[slot];
      product.result = &scores[slot];
      product.compute();
      for (Index i = 0; i < size; ++i) {
        for (Index k = slot / run; k * run < end; ++k) scores_of(i).note_lows(k);
      }
    }
    for (Index rank = 0; rank < winners.count; ++rank) {
      // In two loops, the rows need not wait for each other.
      for (Index i = 0; i < size; ++i) lowest[i] = scores_of(i).lowest();
      for (Index i = 0; i < size; ++i) {
        if (!(lengths[i] < INFINITY)) {
          if (rank == 0) with_gaps.push_back(row + i);
          continue;
        }
        const Index unit =
            searcher.nearest(rows + i * features, lengths[i], scores_of(i), lowest[i]);
        winners.units[(row + i) * winners.count + rank] = static_cast<std::int32_t>(unit);
        if (rank + 1 == winners.count || unit == no_winner) continue;
        scores_of(i).values[unit] = INFINITY;
        scores_of(i).note_lows(unit / run);
      }
    }
  }
  return searcher.measured;
}

}  // namespace
}  // namespace cortimap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cortimap {

namespace {

Matrix doubled_and_negated(Matrix matrix) {
  for (float& x : matrix.values) x *= -2;
  return matrix;
}

/// On the first `count` axes. `places` are the units' on all of them, and `remainders` what those
/// leave.
ProductSearch::Bound bound_on(Matrix axes, const Matrix& places,
                              const std::vector<float>& remainders, Index count) {
  Matrix factors(places.rows, count + 1);
  for (Index unit = 0; unit < places.rows; ++unit) {
    const std::span<const float> rest = places.row(unit).subspan(count);
    std::ranges::copy(places.row(unit).first(count), factors.row(unit).begin());
    factors(unit, count) = std::sqrt(remainders[unit] + inner_product(rest, rest));
  }
  axes.resize(count, axes.columns);
  return {count, count + 1, in_tiles(axes), in_tiles(doubled_and_negated(std::move(factors)))};
}

}  // namespace

HWY_EXPORT(search_rows);

ProductSearch::ProductSearch(const Contest& contest, Matrix weights, bool by_angle,
                             const Matrix& stimuli, Index ranks)
    : units_{weights, by_angle, std::vector<float>(weights.columns),
             AlignedFloats(divide_up(weights.rows, tile_size) * tile_size, INFINITY)} {
  for (Index unit = 0; unit < weights.rows; ++unit)
    add_scaled(units_.centre, weights.row(unit), 1 / static_cast<float>(weights.rows));
  for (Index unit = 0; unit < weights.rows; ++unit) {
    add_scaled(weights.row(unit), units_.centre, -1);
    if (!contest.is_silenced(unit))
      units_.lengths[unit] = inner_product(weights.row(unit), weights.row(unit));
  }
  choose_axes(weights, stimuli, ranks);
  if (bound_.axis_count == 0)
    bound_ = {.depth = weights.columns,
              .factors = in_tiles(doubled_and_negated(std::move(weights)))};
}

void ProductSearch::choose_axes(const Matrix& centred, const Matrix& stimuli, Index ranks) {
  const Index features = centred.columns;
  const Index slots = std::ssize(units_.lengths);
  // In multiply-adds for each stimulus. Measuring a unit waits for memory and is hard to predict.
  const Index cost_of_measuring = 6 * features + 1200;
  const auto cost_of = [&](Index count) {
    return (count + 1) * slots + (count + tile_size) * features + cost_of_measuring;
  };
  double least_cost = 0.9 * static_cast<double>(slots * features);
  std::vector<Index> counts{7,  11, 15, 23,
                            31, 47, 63};  // none fills its last tile, which has the remainder too
  std::erase_if(counts, [&](Index count) { return cost_of(count) > least_cost; });
  if (counts.empty() || stimuli.rows < 1500) return;

  const Matrix axes = leading_axes(centred, counts.back());
  const Matrix places = row_products(centred, axes);
  const std::vector<float> remainders = squared_remainders(centred, axes);
  Matrix trial(32, features);
  for (Index i = 0; i < trial.rows; ++i)
    std::ranges::copy(stimuli.row(i * stimuli.rows / trial.rows), trial.row(i).begin());
  for (const Index count : counts) {
    if (cost_of(count) > least_cost) break;
    Bound bound = bound_on(axes, places, remainders, count);
    Winners winners = Winners::none(trial.rows, ranks);
    std::vector<Index> with_gaps;
    const Index measured =
        HWY_DYNAMIC_DISPATCH(search_rows)(units_, bound, trial, 0, trial.rows, winners, with_gaps);
    const double cost = cost_of(count) + share(measured * cost_of_measuring, trial.rows);
    if (cost >= least_cost) continue;
    least_cost = cost;
    bound_ = std::move(bound);
  }
}

std::vector<Index> ProductSearch::match(const Matrix& stimuli, Index first, Index count,
                                        Winners& winners) const {
  std::vector<Index> with_gaps;
  HWY_DYNAMIC_DISPATCH(search_rows)(units_, bound_, stimuli, first, count, winners, with_gaps);
  return with_gaps;
}

}  // namespace cortimap
#endif

#include "sim/kernels/cooperation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "sim/kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/kernels/cooperation.cpp"
#include <hwy/foreach_target.h>

#include "sim/kernels/simd.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace cortimap::HWY_NAMESPACE {
namespace {

using Shape = Neighbourhood::Shape;

/// Lists the tiles along an axis that come within `radius` indices of `index`.
void list_tiles(Cooperation::Axis& axis, Index index, Index radius, Index extent, Index side,
                bool is_periodic) {
  const int shift = std::countr_zero(static_cast<std::size_t>(side));
  axis.count = 0;
  const auto add = [&](Index first, Index last) {
    const Index after_listed = axis.count == 0 ? 0 : axis.tiles[axis.count - 1] + 1;
    for (Index tile = std::max(first >> shift, after_listed); tile <= last >> shift; ++tile) {
      axis.tiles[axis.count++] = tile;
    }
  };
  if (is_periodic && index + radius >= extent) add(0, index + radius - extent);
  add(std::max<Index>(0, index - radius), std::min(extent - 1, index + radius));
  if (is_periodic && index - radius < 0) add(index - radius + extent, extent - 1);
}

void measure_axis(Cooperation::Work& work, const Tiling& tiling, int which, Index index,
                  float centre, float width) {
  const Lattice& lattice = tiling.lattice();
  Cooperation::Axis& axis = work.axes[which];
  const Index extent = lattice.extent()[which];
  const bool is_periodic = lattice.periodic()[which];
  const auto spacing = static_cast<float>(lattice.spacing(which));
  const float reach = std::sqrt(work.neighbourhood.largest_q()) * width / spacing;
  const float hex_shift = lattice.is_hex() && which == column_axis ? 0.5F : 0.0F;
  const auto radius =
      static_cast<Index>(std::min(reach + hex_shift, static_cast<float>(extent - 1)));
  list_tiles(axis, index, radius, extent, tiling.shape()[which], is_periodic);

  constexpr float narrowest = 1e-9F;  // stands for zero, and keeps q finite
  const Vector scale = all(spacing / std::max(width, narrowest));
  for (Index i = 0; i < axis.count; ++i) {
    for (Index part = 0; part < tile_size; part += lanes) {
      Vector offset = hn::Sub(load(&axis.positions[axis.tiles[i] * tile_size + part]), all(centre));
      if (is_periodic) offset = wrapped(offset, static_cast<float>(extent));
      const Vector q = hn::Mul(hn::Mul(offset, scale), hn::Mul(offset, scale));
      store(q, &axis.q[i * tile_size + part]);
      if (work.neighbourhood.shape == Shape::bubble) continue;
      const Vector exponent = hn::Max(hn::Mul(q, all(-0.5F)), all(-200));
      store(hn::Exp(floats, exponent), &axis.gaussian[i * tile_size + part]);
    }
  }
}

/// The pulls of one row of tiles. Those in which no unit is within reach are left out.
void pull_row(Cooperation::Work& work, const float* barred, Index first_tile, Index layer,
              Index row, float rate) {
  const auto& [layers, rows, columns] = work.axes;
  const Shape shape = work.neighbourhood.shape;
  const Vector largest_q = all(work.neighbourhood.largest_q());
  const float layer_q = layers.q[layer * tile_size];
  const float layer_pull = rate * layers.gaussian[layer * tile_size];
  const bool is_everywhere = work.is_everywhere;
  Index count = work.tile_count;
  for (Index column = 0; column < columns.count; ++column) {
    const Index tile = first_tile + columns.tiles[column];
    bool is_reached = false;
    for (Index part = 0; part < tile_size; part += lanes) {
      const Index r = row * tile_size + part;
      const Index c = column * tile_size + part;
      const Index slot = tile * tile_size + part;
      const Vector q = hn::Add(hn::Add(load(&rows.q[r]), all(layer_q)), load(&columns.q[c]));
      Vector pull = all(rate);
      if (shape != Shape::bubble) {
        pull =
            hn::Mul(hn::Mul(load(&rows.gaussian[r]), all(layer_pull)), load(&columns.gaussian[c]));
      }
      if (shape == Shape::mexican_hat) pull = hn::Mul(pull, hn::NegMulAdd(q, all(0.5F), all(1)));
      const auto learns = hn::Le(hn::Add(q, load(barred + slot)), largest_q);
      pull = hn::IfThenElseZero(learns, pull);
      if (is_everywhere) {
        const Vector earlier = load(&work.pulls[slot]);
        pull = hn::IfThenElse(hn::Gt(hn::Abs(earlier), hn::Abs(pull)), earlier, pull);
      }
      store(pull, &work.pulls[slot]);
      is_reached |= !hn::AllFalse(floats, learns);
    }
    if (is_everywhere) continue;
    work.tiles[count] = tile;
    count += is_reached ? 1 : 0;
  }
  work.tile_count = count;
}

void spread_from(Cooperation::Work& work, const Contest& contest, Index winner, float rate,
                 const Widths& widths) {
  const Tiling& tiling = contest.tiling();
  const PerAxis<Index> indices = tiling.lattice().indices(winner);
  const Index lane = tiling.slot_of(winner) % tile_size;
  for (int which = 3 - static_cast<int>(tiling.lattice().axes()); which < 3; ++which) {
    const Index tile = indices[which] / tiling.shape()[which];
    const float centre = work.axes[which].positions[tile * tile_size + lane];
    measure_axis(work, tiling, which, indices[which], centre, widths[which]);
  }
  const auto& [layers, rows, columns] = work.axes;
  for (Index layer = 0; layer < layers.count; ++layer) {
    for (Index row = 0; row < rows.count; ++row) {
      const Index first_tile =
          (layers.tiles[layer] * tiling.counts()[1] + rows.tiles[row]) * tiling.counts()[2];
      pull_row(work, contest.barred().data(), first_tile, layer, row, rate);
    }
  }
}

}  // namespace
}  // namespace cortimap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cortimap {
namespace {

/// Starts as an axis that the lattice lacks remains: one tile, at no distance from the winner.
Cooperation::Axis axis_of(const Tiling& tiling, int which) {
  const Index tiles = tiling.counts()[which];
  const Index size = tiles * tile_size;
  Cooperation::Axis axis{AlignedFloats(size), std::vector<Index>(tiles), AlignedFloats(size, 0),
                         AlignedFloats(size, 1), 1};
  const Index width = tiling.shape()[column_axis];
  for (Index slot = 0; slot < size; ++slot) {
    const Index lane = slot % tile_size;
    const PerAxis<Index> within{0, lane / width, lane % width};
    const bool is_shifted = tiling.lattice().is_hex() && which == column_axis && within[1] % 2 != 0;
    const Index index = slot / tile_size * tiling.shape()[which] + within[which];
    axis.positions[slot] = static_cast<float>(index) + (is_shifted ? 0.5F : 0.0F);
  }
  return axis;
}

}  // namespace

HWY_EXPORT(spread_from);

Cooperation::Cooperation(const Contest& contest, const Neighbourhood& neighbourhood, double leak,
                         bool lists_every_tile)
    : leak_(static_cast<float>(leak)) {
  const Tiling& tiling = contest.tiling();
  work_ = {.neighbourhood = neighbourhood,
           .axes = {axis_of(tiling, 0), axis_of(tiling, 1), axis_of(tiling, 2)},
           .is_everywhere = lists_every_tile || leak > 0 || contest.rule().winners > 1 ||
                            contest.rule().share_ties,
           .pulls = AlignedFloats(tiling.slots()),
           .tiles = std::vector<Index>(tiling.tiles()),
           .tile_count = tiling.tiles()};
  std::iota(work_.tiles.begin(), work_.tiles.end(), 0);
}

void Cooperation::spread(const Contest& contest, std::span<const Index> winners, float rate,
                         Widths widths) {
  if (work_.is_everywhere) {
    std::ranges::transform(contest.barred(), work_.pulls.begin(),
                           [&](float barred) { return barred == 0 ? leak_ * rate : 0; });
  } else {
    work_.tile_count = 0;
  }
  for (const Index winner : winners) {
    if (winner != no_winner)
      HWY_DYNAMIC_DISPATCH(spread_from)(work_, contest, winner, rate, widths);
  }
}

}  // namespace cortimap
#endif

#pragma once

#include <span>
#include <vector>

#include "sim/kernels/contest.hpp"
#include "sim/lattice/neighbourhood.hpp"

namespace cortimap {

/// Cooperation: how strongly each unit learns, given the winners. The neighbourhood is a product of
/// one factor for each axis, so it costs an exponential for each row and column of tiles, not of
/// units.
class Cooperation {
 public:
  /// With a `leak`, every unit learns at no less than that share of the rate.
  /// `lists_every_tile` puts even those beyond reach, whose pulls are zero, among the `tiles()`.
  Cooperation(const Contest& contest, const Neighbourhood& neighbourhood, double leak = 0,
              bool lists_every_tile = false);

  /// Sets the pulls to rate x neighbourhood. Among several winners, a unit follows the strongest.
  void spread(const Contest& contest, std::span<const Index> winners, float rate, Widths widths);

  /// The tiles that hold a unit within reach.
  std::span<const Index> tiles() const { return std::span(work_.tiles).first(work_.tile_count); }
  /// For each slot; valid in `tiles()` only.
  const AlignedFloats& pulls() const { return work_.pulls; }

  /// Calls `use(unit, pull)` for each unit that learns.
  template <class Use>
  void for_each_pull(const Contest& contest, const Use& use) const {
    for (const Index tile : tiles()) {
      for (Index slot = tile * tile_size; slot < (tile + 1) * tile_size; ++slot) {
        if (work_.pulls[slot] != 0) use(contest.tiling().units()[slot], work_.pulls[slot]);
      }
    }
  }

  /// One axis of the lattice, seen from the winner.
  struct Axis {
    Index extent = 1;
    Index side = 1;  ///< of a tile
    bool is_periodic = false;
    float spacing = 1;
    float reach = 0;           ///< in indices, for a width of 1
    float shift = 0;           ///< of odd rows
    AlignedFloats positions;   ///< tile x lane: fixed
    std::vector<Index> tiles;  ///< those within reach
    AlignedFloats q;           ///< tile within reach x lane: (distance / sigma)^2
    AlignedFloats gaussian;    ///< likewise: exp(-q / 2)
    Index count = 0;
  };
  /// What the kernel reads and writes.
  struct Work {
    Neighbourhood neighbourhood;
    PerAxis<Axis> axes;
    bool is_everywhere = false;  ///< every tile learns, and pulls add to those already there
    AlignedFloats pulls;
    std::vector<Index> tiles;
    Index tile_count = 0;
  };

 private:
  float leak_;
  Work work_;
};

}  // namespace cortimap

#pragma once

#include <cmath>

#include "sim/lattice/lattice.hpp"

namespace cortimap {

/// A square of units, centred on the origin of coordinates that all the sheets of a network share.
struct SheetGeometry {
  Index size = 1;  ///< units along a side
  double side = 1;
  bool is_periodic = false;

  Index units() const { return size * size; }
  double density() const { return static_cast<double>(size) / side; }
  Lattice lattice() const { return Lattice({.shape = {size, size}}); }

  /// Along either axis, for an index that may lie beyond the edge.
  double position(Index index) const {
    return (static_cast<double>(index) + 0.5) / density() - side / 2;
  }
  Index index_at(double position) const { return whole_units(position + side / 2); }
  /// Rounded down, but not by a rounding error.
  Index whole_units(double length) const {
    return static_cast<Index>(std::floor(length * density() + 1e-6));
  }

  bool operator==(const SheetGeometry&) const = default;
};

}  // namespace cortimap

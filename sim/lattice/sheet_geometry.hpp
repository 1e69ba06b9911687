#pragma once

#include <cmath>

#include "sim/lattice/lattice.hpp"

namespace cortimap {

/// A rectangle of units, centred on the origin of coordinates that all the sheets of a network
/// share. An axis is `row_axis`, along which positions run downward, or `column_axis`.
struct SheetGeometry {
  Index rows = 1;
  Index columns = 1;
  double width = 1;
  bool is_periodic = false;

  Index units() const { return rows * columns; }
  Index size(int axis) const { return axis == row_axis ? rows : columns; }
  double density() const { return static_cast<double>(columns) / width; }
  double side(int axis) const { return width * share(size(axis), columns); }
  Lattice lattice() const { return Lattice({.shape = {rows, columns}}); }

  /// For an index that may lie beyond the edge.
  double position(int axis, Index index) const {
    return (static_cast<double>(index) + 0.5) / density() - side(axis) / 2;
  }
  Index index_at(int axis, double position) const { return whole_units(position + side(axis) / 2); }
  /// Rounded down, but not by a rounding error.
  Index whole_units(double length) const {
    return static_cast<Index>(std::floor(length * density() + 1e-6));
  }

  bool operator==(const SheetGeometry&) const = default;
};

}  // namespace cortimap

#pragma once

#include "sim/core/matrix.hpp"
#include "sim/lattice/lattice.hpp"

namespace cortimap {

/// Where on a surface of rows x columns receptors the units look. Channels, such as two eyes, are
/// laid on top of each other. All lengths are in receptor spacings. A unit with no weight has no
/// centre, and is left out of the means.
struct ReceptiveFields {
  Matrix centres;  ///< unit x (x, y): the centroid of the weights
  double size;     ///< the weighted r.m.s. distance from the centre, averaged over units

  ReceptiveFields(const Matrix& weights, Index rows, Index columns);
};

/// The point (x, y) that a unit of a sheet would look at if the sheet's corners lay on the
/// surface's.
std::array<double, 2> ideal_centre(const Lattice& lattice, Index unit, Index rows, Index columns);

/// The r.m.s. distance from the centres to their ideal places.
double map_error(const Lattice& lattice, const Matrix& centres, Index rows, Index columns);

}  // namespace cortimap

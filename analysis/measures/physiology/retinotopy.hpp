#pragma once

#include <span>
#include <vector>

#include "sim/lattice/lattice.hpp"

namespace cortimap {

/// How the centres of receptive fields lie over a sheet, by fitting them as a linear function of
/// the units' places. Units with no centre are left out. All is undefined unless the lattice is a
/// sheet.
struct Retinotopy {
  /// `x` and `y` have the centre of each unit's field.
  Retinotopy(const Lattice& lattice, std::span<const double> x, std::span<const double> y);

  /// The share of the centres' variance that the fit explains.
  double order = undefined;
  /// Units for each unit of length in the input: 1 / sqrt |det J| of the fit.
  double magnification = undefined;
  /// The same for each unit, from the 9 x 9 units around it.
  std::vector<double> local_magnification;
};

}  // namespace cortimap

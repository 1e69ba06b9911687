#pragma once

#include <span>
#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// A point about which all orientations are met once.
struct Pinwheel {
  Index cell = 0;
  /// +1 where the preference grows on turning from the columns' direction to the rows', as it does
  /// for z = column + i row.
  int sign = 0;
  double row = 0;  ///< where the bilinear interpolation of z is zero
  double column = 0;
};

struct Pinwheels {
  std::vector<Pinwheel> found;
  Index cells_searched = 0;  ///< those with four unmasked corners: the area, in pixels

  /// Per squared spacing, which is in pixels.
  double density(double spacing) const {
    return share(std::ssize(found), cells_searched) * square(spacing);
  }
};

/// The cells around which the phase of z winds by a whole turn.
Pinwheels find_pinwheels(const Field& orientation, const PixelGrid& grid);

/// The mean rank, from 0 to 1, of the pinwheels' cells among all cells by |ocularity|.
/// Independent maps give 0.5, and pinwheels in the middle of the eyes' bands nearly 1.
double pinwheel_rank(const Pinwheels& pinwheels, const Field& orientation,
                     std::span<const float> ocularity, const PixelGrid& grid);

}  // namespace cortimap

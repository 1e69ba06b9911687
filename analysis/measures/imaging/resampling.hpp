#pragma once

#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// Squares of `side` pixels, each taken as one.
struct Binning {
  PixelGrid fine;
  Index side = 1;

  PixelGrid coarse() const {
    return {(fine.rows + side - 1) / side, (fine.columns + side - 1) / side};
  }
  /// A place along either axis, from coarse pixels to fine ones.
  double in_fine(double place) const { return (place + 0.5) * static_cast<double>(side) - 0.5; }

  /// The mean of each square. It is masked if over half of its pixels are.
  Field binned(const Field& field) const;
  /// Back to the fine pixels, with the mask of `like`.
  Field enlarged(const Field& field, const Field& like) const;
};

/// Bilinear, from those of the four nearest pixels that are not masked.
std::complex<double> interpolated(const Field& field, const PixelGrid& grid, double row,
                                  double column);

/// For each pixel, the distance to the nearest that is masked or beyond the rim, up to `most`.
std::vector<double> depths_within(const Field& field, const PixelGrid& grid, double most);

}  // namespace cortimap

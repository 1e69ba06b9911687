#pragma once

#include <span>

#include "sim/core/types.hpp"

/// A receptive field as a picture, row by row. Lengths are in pixels, and places are (column, row).
namespace cortimap {

/// Of the squared values, leaving out those under a quarter of the largest, which noise would
/// swell. All is undefined for a field of zeros.
struct FieldPlace {
  FieldPlace(std::span<const float> field, Index columns);

  double column = undefined;
  double row = undefined;
  double radius = undefined;  ///< the r.m.s. distance from the centre
};

/// amplitude exp(-u^2 / (2 across^2) - v^2 / (2 along^2)) cos(2 pi frequency u + phase), where v
/// runs along the stripes and u across them.
struct GaborFit {
  GaborFit(std::span<const float> field, Index columns);

  double operator()(double at_column, double at_row) const;

  double column = undefined;
  double row = undefined;
  double orientation = undefined;  ///< of the stripes, anticlockwise from a row, from 0 to pi
  double frequency = undefined;    ///< cycles per pixel
  double phase = undefined;
  double across = undefined;
  double along = undefined;
  double amplitude = undefined;
  double explained = undefined;  ///< the share of the field's squared values
};

}  // namespace cortimap

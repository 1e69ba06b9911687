#pragma once

#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// The polynomials of up to the second degree, made orthonormal over the unmasked pixels of a
/// field. They are 0 in its mask.
std::vector<std::vector<double>> trend_terms(const Field& field, const PixelGrid& grid);

/// The share of the variance that the best quadratic explains.
double trend_share(Field field, const PixelGrid& grid);

/// Without its best quadratic, which uneven light and slow drifts leave, and with |z| capped at
/// 3 r.m.s., against blood vessels.
Field cleaned(Field field, const PixelGrid& grid);

}  // namespace cortimap

#pragma once

#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// For each unmasked pixel, the wavelength of the Morlet wavelets that fit the map best around it
/// (after Kaschube et al. 2010). It lies within a factor of 1.55 of `guess`, in pixels.
std::vector<double> local_spacings(const Field& map, const PixelGrid& grid, double guess);

}  // namespace cortimap

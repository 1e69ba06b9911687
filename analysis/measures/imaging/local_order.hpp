#pragma once

#include "analysis/measures/imaging/pinwheel_layout.hpp"

namespace cortimap {

std::vector<float> real_parts(const Field& field);
/// Over the unmasked pixels.
double mean_of_real_parts(const Field& field);

/// |Gaussian mean of exp(2i preference)| around each pixel: 1 where all prefer the same, and near 0
/// at a pinwheel (Nauhaus et al. 2008).
Field homogeneity(Field orientation, const PixelGrid& grid, double sigma);

/// Where the preference turns over three times as fast as it does in a plane wave.
struct Fractures {
  /// Of a map in the binned pixels of `columns`. The cores of `pinwheels`, if given, are no
  /// fractures.
  Fractures(const Field& map, const Columns& columns, const PinwheelLayout* pinwheels);

  Field turning;  ///< the gradient of arg z, in turns per local spacing
  double share_of_area;
};

}  // namespace cortimap

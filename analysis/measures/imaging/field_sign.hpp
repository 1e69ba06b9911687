#pragma once

#include "analysis/measures/field.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// The visual field sign (Sereno et al. 1994) and the areas that it parts. `retinotopy` is
/// altitude + i azimuth.
void observe_field_sign(const Field& retinotopy, const Dimensions& dimensions, Snapshot& snapshot);

}  // namespace cortimap

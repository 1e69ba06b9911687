#pragma once

#include "analysis/measures/pinwheels.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// Appends each length again in millimetres, and the pinwheels per square millimetre.
void add_measures_in_mm(double pixel_mm, const Pinwheels& pinwheels,
                        std::vector<Measure>& measures);

}  // namespace cortimap

#pragma once

#include "sim/core/matrix.hpp"

namespace cortimap {

/// The published feature map, with every unit scanned for each winner. The weights are unit x
/// feature.
void train_by_brute_force(Matrix& weights, Step steps);

}  // namespace cortimap

#pragma once

#include "sim/core/matrix.hpp"

namespace cortimap {

/// Goodhill's model with its default parameters and seed, over every weight at every step.
void train_densely(Matrix& weights, Step steps);

}  // namespace cortimap

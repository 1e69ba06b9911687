#pragma once

#include <span>

#include "sim/kernels/codebook.hpp"

namespace cortimap {

class LargeTable;

/// One pass of the batch rule: each unit goes to the mean of the samples, weighted by its
/// neighbourhood of their winners. A unit that no sample reaches stays, and a missing value takes
/// no part. `sample_weights` may be empty.
void learn_batch(Codebook& codebook, const Matrix& samples, std::span<const float> sample_weights,
                 Widths widths);
/// The same, with each rank summing its own rows.
void learn_batch(Codebook& codebook, const LargeTable& samples, Widths widths);

}  // namespace cortimap

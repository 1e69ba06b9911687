#pragma once

#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// Labelled samples to start prototypes on, taken from each class in turn. Those come first that
/// are safe: at least 3 of their 5 nearest samples, themselves included, share their class.
Table typical_samples(const Stimulus& stimulus, Index count);

}  // namespace cortimap

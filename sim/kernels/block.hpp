#pragma once

#include <vector>

#include "sim/core/matrix.hpp"
#include "sim/lattice/neighbourhood.hpp"

namespace cortimap {

/// Consecutive steps of online learning: for each, a stimulus, a rate and the neighbourhood's
/// widths.
struct Block {
  Step first = 0;
  Matrix stimuli;
  std::vector<float> rates;
  std::vector<Widths> widths;
  // Each is empty unless the stimuli have them.
  std::vector<std::int64_t> labels;
  std::vector<float> sample_weights;

  Index size() const { return stimuli.rows; }
};

}  // namespace cortimap

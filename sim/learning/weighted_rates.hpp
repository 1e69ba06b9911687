#pragma once

#include <cmath>

#include "sim/kernels/block.hpp"

namespace cortimap {

/// A sample of weight W moves its winner as far as W showings would.
inline float weighted_rate(float rate, const Block& block, Index sample) {
  if (block.sample_weights.empty()) return rate;
  return static_cast<float>(1 - std::pow(1.0 - rate, block.sample_weights[sample]));
}

inline void weigh_rates(Block& block) {
  for (Index t = 0; t < std::ssize(block.sample_weights); ++t)
    block.rates[t] = weighted_rate(block.rates[t], block, t);
}

}  // namespace cortimap

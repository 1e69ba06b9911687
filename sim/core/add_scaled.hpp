#pragma once

#include <span>

namespace cortimap {

/// sum += factor x vector. The two must not overlap.
inline void add_scaled(std::span<float> sum, std::span<const float> vector, float factor) {
  const std::size_t size = sum.size();
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) sum[i] += factor * vector[i];
}

}  // namespace cortimap

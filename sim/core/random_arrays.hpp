#pragma once

#include <numeric>
#include <vector>

#include "sim/core/matrix.hpp"
#include "sim/core/random.hpp"

namespace cortimap {

inline Matrix uniform_matrix(Index rows, Index columns, double low, double high,
                             RandomStream random) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values) value = static_cast<float>(random.uniform(low, high));
  return matrix;
}

inline Matrix normal_matrix(Index rows, Index columns, RandomStream random) {
  Matrix matrix(rows, columns);
  for (float& value : matrix.values) value = static_cast<float>(random.normal());
  return matrix;
}

/// 0 .. count - 1 in a random order.
inline std::vector<Index> permutation(Index count, RandomStream random) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

}  // namespace cortimap

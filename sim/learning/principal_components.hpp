#pragma once

#include <vector>

#include "sim/core/matrix.hpp"

namespace cortimap {

/// The directions in which samples vary most. A missing value counts as its column's mean.
struct PrincipalComponents {
  std::vector<double> mean;
  /// component x feature, of unit length; each one's largest element is positive.
  Matrix axes;
  std::vector<double> variances;  ///< along each axis, falling

  /// At most as many components as there are features, and at most 16.
  PrincipalComponents(const Matrix& samples, Index count);

  /// point x component.
  Matrix project(const Matrix& points) const;
};

}  // namespace cortimap

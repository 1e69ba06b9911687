#pragma once

#include <vector>

#include "sim/core/matrix.hpp"

namespace cortimap {

/// How units respond to motion in an even number of directions, evenly spaced from 0.
struct DirectionTuning {
  /// `peaks` is direction x unit, and none is negative. NaN masks a unit.
  explicit DirectionTuning(const Matrix& peaks);

  /// The angle of sum R exp(i direction), in [0, 2 pi). It is undefined for a unit that responds
  /// alike to opposite directions.
  std::vector<double> preference;
  /// (R - R opposite) / (R + R opposite), at the direction with the largest response.
  std::vector<double> selectivity;
  /// Between the preferred direction and orientation, from 0 to 90. The best of the directions
  /// would always give 90, so both are vector means, which are independent by chance.
  std::vector<double> degrees_to_orientation;
};

}  // namespace cortimap

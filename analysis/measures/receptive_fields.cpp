#include "analysis/measures/receptive_fields.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measures/statistics.hpp"

namespace cortimap {

ReceptiveFields::ReceptiveFields(const Matrix& weights, Index rows, Index columns)
    : centres(weights.rows, 2) {
  std::vector<double> radii;
  for (Index unit = 0; unit < weights.rows; ++unit) {
    double total = 0;
    double sum_x = 0;
    double sum_y = 0;
    double sum_of_squares = 0;
    for (Index line = 0; line < weights.columns / columns; ++line) {
      const auto y = static_cast<double>(line % rows);
      for (Index column = 0; column < columns; ++column) {
        const double w = weights(unit, line * columns + column);
        const auto x = static_cast<double>(column);
        total += w;
        sum_x += w * x;
        sum_y += w * y;
        sum_of_squares += w * (x * x + y * y);
      }
    }
    centres(unit, 0) = static_cast<float>(sum_x / total);
    centres(unit, 1) = static_cast<float>(sum_y / total);
    const double variance = sum_of_squares / total - square(sum_x / total) - square(sum_y / total);
    if (total > 0) radii.push_back(std::sqrt(std::max(variance, 0.0)));
  }
  size = mean(radii);
}

std::array<double, 2> ideal_centre(const Lattice& lattice, Index unit, Index rows, Index columns) {
  const auto along = [&](int axis, Index receptors) {
    const Index last = lattice.extent()[axis] - 1;
    return (last == 0 ? 0.5 : share(lattice.indices(unit)[axis], last)) *
           static_cast<double>(receptors - 1);
  };
  return {along(column_axis, columns), along(row_axis, rows)};
}

double map_error(const Lattice& lattice, const Matrix& centres, Index rows, Index columns) {
  std::vector<double> squares;
  for (Index unit = 0; unit < centres.rows; ++unit) {
    if (std::isnan(centres(unit, 0))) continue;
    const auto [x, y] = ideal_centre(lattice, unit, rows, columns);
    squares.push_back(square(centres(unit, 0) - x) + square(centres(unit, 1) - y));
  }
  return std::sqrt(mean(squares));
}

}  // namespace cortimap

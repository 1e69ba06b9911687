#include "analysis/measures/imaging/resampling.hpp"

#include <algorithm>

#include "sim/core/parallel.hpp"

namespace cortimap {

Field Binning::binned(const Field& field) const {
  if (side == 1) return field;
  const PixelGrid grid = coarse();
  Field sums(grid.pixels());
  std::vector<Index> counts(grid.pixels());
  for (Index row = 0; row < fine.rows; ++row) {
    for (Index column = 0; column < fine.columns; ++column) {
      const auto value = field[row * fine.columns + column];
      if (is_masked(value)) continue;
      const Index bin = row / side * grid.columns + column / side;
      sums[bin] += value;
      ++counts[bin];
    }
  }
  for (Index bin = 0; bin < grid.pixels(); ++bin)
    sums[bin] /= 2 * counts[bin] < side * side ? undefined : static_cast<double>(counts[bin]);
  return sums;
}

Field Binning::enlarged(const Field& field, const Field& like) const {
  if (side == 1) return field;
  const PixelGrid grid = coarse();
  const auto in_coarse = [&](Index place) { return share(2 * place + 1, 2 * side) - 0.5; };
  Field result = like;
  parallel_for(fine.rows, [&](Index row) {
    for (Index column = 0; column < fine.columns; ++column) {
      auto& value = result[row * fine.columns + column];
      if (!is_masked(value)) value = interpolated(field, grid, in_coarse(row), in_coarse(column));
    }
  });
  return result;
}

std::complex<double> interpolated(const Field& field, const PixelGrid& grid, double row,
                                  double column) {
  const auto top = static_cast<Index>(std::floor(row));
  const auto left = static_cast<Index>(std::floor(column));
  std::complex<double> sum;
  double weights = 0;
  for (Index i = std::max<Index>(top, 0); i < std::min(top + 2, grid.rows); ++i) {
    for (Index j = std::max<Index>(left, 0); j < std::min(left + 2, grid.columns); ++j) {
      const auto value = field[i * grid.columns + j];
      if (is_masked(value)) continue;
      const double weight = (1 - std::abs(row - i)) * (1 - std::abs(column - j));
      sum += weight * value;
      weights += weight;
    }
  }
  return sum / weights;
}

std::vector<double> depths_within(const Field& field, const PixelGrid& grid, double most) {
  const Index columns = grid.columns;
  std::vector<double> upright(field.size());
  for (Index pixel = 0; pixel < grid.pixels(); ++pixel) {
    if (!is_masked(field[pixel]))
      upright[pixel] = pixel < columns ? 1 : upright[pixel - columns] + 1;
  }
  for (Index pixel = grid.pixels() - 1; pixel >= 0; --pixel) {
    const double below = pixel + columns < grid.pixels() ? upright[pixel + columns] : 0;
    upright[pixel] = std::min({upright[pixel], below + 1, most});
  }
  std::vector<double> depths(field.size());
  parallel_for(grid.rows, [&](Index row) {
    const auto at = [&](Index j) { return j < 0 || j >= columns ? 0 : upright[row * columns + j]; };
    for (Index column = 0; column < columns; ++column) {
      double least = square(at(column));
      for (Index step = 1; static_cast<double>(step * step) < least; ++step) {
        const double nearer = std::min(at(column - step), at(column + step));
        least = std::min(least, square(nearer) + static_cast<double>(step * step));
      }
      depths[row * columns + column] = std::sqrt(least);
    }
  });
  return depths;
}

}  // namespace cortimap

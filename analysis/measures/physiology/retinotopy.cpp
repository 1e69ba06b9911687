#include "analysis/measures/physiology/retinotopy.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Core>
#include <Eigen/LU>

namespace cortimap {
namespace {

/// The covariance of a unit's place (2) and of its field's centre (2).
class PlacesAndCentres {
 public:
  void add(const Eigen::Vector4d& point) {
    if (!point.allFinite()) return;
    ++count_;
    sum_ += point;
    products_ += point * point.transpose();
  }

  /// Gives the order and the magnification.
  std::pair<double, double> fit() const {
    if (count_ < 4) return {undefined, undefined};
    const Eigen::Matrix4d covariance = products_ - sum_ * sum_.transpose() / count_;
    const Eigen::Matrix2d across = covariance.bottomLeftCorner<2, 2>();
    const Eigen::Matrix2d jacobian = across * covariance.topLeftCorner<2, 2>().inverse();
    const double magnification = 1 / std::sqrt(std::abs(jacobian.determinant()));
    return {(jacobian * across.transpose()).trace() / covariance.bottomRightCorner<2, 2>().trace(),
            std::isfinite(magnification) ? magnification : undefined};
  }

 private:
  double count_ = 0;
  Eigen::Vector4d sum_ = Eigen::Vector4d::Zero();
  Eigen::Matrix4d products_ = Eigen::Matrix4d::Zero();
};

}  // namespace

Retinotopy::Retinotopy(const Lattice& lattice, std::span<const double> x, std::span<const double> y)
    : local_magnification(lattice.units(), undefined) {
  if (lattice.axes() != 2) return;
  constexpr Index reach = 4;
  const auto [layers, rows, columns] = lattice.extent();
  const auto fit_within = [&](Index row, Index column, Index distance) {
    PlacesAndCentres sums;
    for (Index r = std::max<Index>(row - distance, 0);
         r < std::min(row + distance + 1, lattice.extent()[row_axis]); ++r) {
      for (Index c = std::max<Index>(column - distance, 0);
           c < std::min(column + distance + 1, lattice.extent()[column_axis]); ++c) {
        const PerAxis<double> place = lattice.position({0, r, c});
        const Index unit = lattice.unit_at({0, r, c});
        sums.add({place[row_axis], place[column_axis], x[unit], y[unit]});
      }
    }
    return sums.fit();
  };
  std::tie(order, magnification) = fit_within(0, 0, rows + columns);
  for (Index unit = 0; unit < lattice.units(); ++unit) {
    if (!std::isnan(x[unit]))
      local_magnification[unit] = fit_within(unit / columns, unit % columns, reach).second;
  }
}

}  // namespace cortimap

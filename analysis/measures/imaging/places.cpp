#include "analysis/measures/imaging/places.hpp"

#include <algorithm>

namespace cortimap {

Places::Places(std::vector<Place> points)
    : points_(std::move(points)),
      across_(1 + static_cast<Index>(std::sqrt(size()) / 2)),
      squares_(across_ * across_) {
  if (points_.empty()) return;
  const auto [left, right] = std::ranges::minmax(points_, {}, [](Place at) { return at.real(); });
  const auto [top, bottom] = std::ranges::minmax(points_, {}, [](Place at) { return at.imag(); });
  low_ = {left.real(), top.imag()};
  extent_ = Place(right.real(), bottom.imag()) - low_;
  if (extent_ != 0.0)
    side_ = std::max(extent_.real(), extent_.imag()) / static_cast<double>(across_);
  for (Index point = 0; point < size(); ++point) {
    const auto [row, column] = square_of(points_[point]);
    squares_[row * across_ + column].push_back(point);
  }
}

std::pair<Index, Index> Places::square_of(Place place) const {
  const auto along = [&](double offset) {
    return static_cast<Index>(std::clamp(offset / side_, 0.0, static_cast<double>(across_ - 1)));
  };
  return {along(place.imag() - low_.imag()), along(place.real() - low_.real())};
}

Index Places::count_within(Place centre, double radius) const {
  Index count = 0;
  for_each_within(centre, radius, [&](Index, double) { ++count; });
  return count;
}

double Places::distance_to_nearest(Place place) const {
  const double farthest = std::abs(place - low_) + std::abs(extent_);
  double nearest = undefined;
  double radius = side_ / 2;
  while (std::isnan(nearest)) {
    for_each_within(place, radius, [&](Index, double distance) {
      if (distance > 0) nearest = std::fmin(nearest, distance);
    });
    if (radius > farthest) break;
    radius *= 2;
  }
  return nearest;
}

}  // namespace cortimap

#pragma once

#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// x + iy, or column + i row.
using Place = std::complex<double>;

/// Points on a plane, sorted into squares so that those near a place are found quickly.
class Places {
 public:
  explicit Places(std::vector<Place> points);

  Index size() const { return std::ssize(points_); }
  Place operator[](Index point) const { return points_[point]; }
  Place low_corner() const { return low_; }
  Place extent() const { return extent_; }

  /// Calls `use(point, distance)`.
  template <class Use>
  void for_each_within(Place centre, double radius, const Use& use) const {
    const auto [top, left] = square_of(centre - Place(radius, radius));
    const auto [bottom, right] = square_of(centre + Place(radius, radius));
    for (Index row = top; row <= bottom; ++row) {
      for (Index column = left; column <= right; ++column) {
        for (const Index point : squares_[row * across_ + column]) {
          const double squared = std::norm(points_[point] - centre);
          if (squared <= square(radius)) use(point, std::sqrt(squared));
        }
      }
    }
  }
  Index count_within(Place centre, double radius) const;
  /// To the nearest point that is not at this very place. Undefined if there is none.
  double distance_to_nearest(Place place) const;

 private:
  std::pair<Index, Index> square_of(Place place) const;

  std::vector<Place> points_;
  Place low_;
  Place extent_;
  Index across_;
  double side_ = 1;
  std::vector<std::vector<Index>> squares_;
};

}  // namespace cortimap

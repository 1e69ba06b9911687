#pragma once

#include "sim/lattice/lattice.hpp"

namespace cortimap {

/// The width sigma along each axis of the lattice. Zero means that only the winner's own index
/// learns.
using Widths = PerAxis<float>;

/// How strongly a unit learns, as a function of q = (distance from the winner / sigma)^2.
struct Neighbourhood {
  enum class Shape {
    gaussian,     ///< exp(-q / 2)
    bubble,       ///< 1 while q <= 1
    mexican_hat,  ///< (1 - q / 2) exp(-q / 2), the Laplacian of the Gaussian on a sheet
  };

  Shape shape = Shape::gaussian;
  /// It is zero beyond this many sigmas. At the default, the Gaussian has fallen to 1e-5.
  double reach = 4.8;

  void declare(const Schema& schema);

  /// Whether the cut only saves work, and is no part of the rule.
  bool is_whole_gaussian() const {
    return shape == Shape::gaussian && reach >= Neighbourhood{}.reach;
  }

  /// The largest q that learns. A little is added so that rounding never decides about a unit that
  /// lies exactly on the edge.
  float largest_q() const {
    return static_cast<float>(square(shape == Shape::bubble ? 1 : reach) * 1.00001);
  }
};

}  // namespace cortimap

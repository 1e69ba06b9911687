#pragma once

#include <span>

#include "sim/core/random.hpp"
#include "sim/kernels/blur.hpp"

namespace cortimap {

/// Blurred noise: each pixel is 0 or 1 with equal odds before the blur. The dots cover a larger
/// field than the image, so that its edges are like its middle.
class RandomDots {
 public:
  RandomDots(Index rows, Index columns, double blur);

  void draw(RandomStream& random, std::span<float> image);

 private:
  GaussianBlur blur_;
  Matrix dots_;
};

}  // namespace cortimap

#pragma once

#include <span>
#include <vector>

#include "sim/core/array.hpp"
#include "sim/kernels/cpu/blur.hpp"

namespace cortimap {

class Schema;

/// ON and OFF cells for the pixels of a disc. With D = blur(image, centre) - blur(image, surround),
/// they give [max(D, 0), max(-D, 0)], scaled to unit length.
class CentreSurround {
 public:
  /// All in pixels.
  struct Parameters {
    double centre_sigma = 1;
    double surround_sigma = 2;
    Index radius = 8;

    void declare(const Schema& schema);
  };

  explicit CentreSurround(const Parameters& parameters);

  /// The side of the square around the disc.
  Index diameter() const { return diameter_; }
  /// The side of the images that it takes: the disc, and the margin that the blurs need.
  Index image_size() const;
  Index cells() const { return 2 * std::ssize(disc_); }

  /// image x pixel to image x cell. The `lost` pixels are a scotoma: see `scotoma_gains`.
  Matrix respond(const Matrix& images, std::span<const Index> lost = {}) const;
  /// Lays out a value for each cell as ON minus OFF over the square; NaN outside the disc.
  std::vector<float> picture(std::span<const float> by_cell) const;
  /// The pixels that have cells.
  Dimension disc_pixels() const { return {"disc_pixel", std::ssize(disc_)}; }
  /// Of those, on a surface with so many receptors per unit of length.
  Arrays coordinates(double density) const;

 private:
  GaussianBlur centre_;
  GaussianBlur surround_;
  Index diameter_;
  std::vector<Index> disc_;  ///< pixels of the square
};

}  // namespace cortimap

#include "models/vision/centre_surround.hpp"

#include <algorithm>
#include <cmath>

#include "models/coordinates.hpp"
#include "sim/config/schema.hpp"
#include "sim/data/scaling.hpp"
#include "sim/kernels/cpu/network/scotoma.hpp"

namespace cortimap {

void CentreSurround::Parameters::declare(const Schema& schema) {
  schema.add("centre_sigma", centre_sigma, Range::at_least(0).at_most(20),
             "The standard deviation of a cell's centre, in pixels.");
  schema.add("surround_sigma", surround_sigma, Range::above(0).at_most(20),
             "The standard deviation of a cell's surround, in pixels; above centre_sigma.");
  schema.add("radius", radius, Range::at_least(1).at_most(100),
             "The radius of the disc of pixels that each have an ON cell and an OFF cell.");
}

CentreSurround::CentreSurround(const Parameters& parameters)
    : centre_(parameters.centre_sigma),
      surround_(parameters.surround_sigma),
      diameter_(2 * parameters.radius) {
  const auto twice_offset = [&](Index index) { return 2 * index + 1 - diameter_; };
  for (Index pixel = 0; pixel < square(diameter_); ++pixel) {
    if (square(twice_offset(pixel / diameter_)) + square(twice_offset(pixel % diameter_)) <=
        square(diameter_)) {
      disc_.push_back(pixel);
    }
  }
}

Index CentreSurround::image_size() const {
  return diameter_ + 2 * std::max(centre_.margin(), surround_.margin());
}

Matrix CentreSurround::respond(const Matrix& images, std::span<const Index> lost) const {
  // A smaller difference is rounding, which scaling to unit length would turn into a response.
  constexpr float resolution = 1e-5F;
  Matrix image(image_size(), image_size());
  std::vector<float> whole(image.values.size());
  const auto blur_disc = [&](GaussianBlur& blur, std::span<float> result) {
    blur.apply(image, whole);
    const Index side = image.columns - 2 * blur.margin();
    const Index rim = (side - diameter_) / 2;
    std::ranges::transform(disc_, result.begin(), [&](Index pixel) {
      return whole[(rim + pixel / diameter_) * side + rim + pixel % diameter_];
    });
  };
  GaussianBlur centre = centre_;
  GaussianBlur surround = surround_;
  std::vector gains(disc_.size(), scotoma_gains({1, 1}));
  if (!lost.empty()) {
    std::ranges::fill(image.values, 1.0F);
    for (const Index pixel : lost) image.values[pixel] = 0;
    Matrix intact(2, std::ssize(disc_));
    blur_disc(centre, intact.row(0));
    blur_disc(surround, intact.row(1));
    for (Index j = 0; j < intact.columns; ++j)
      gains[j] = scotoma_gains({intact(0, j), intact(1, j)});
  }
  Matrix activity(images.rows, cells());
  for (Index i = 0; i < images.rows; ++i) {
    std::ranges::copy(images.row(i), image.values.begin());
    const std::span<float> on = activity.row(i).first(disc_.size());
    const std::span<float> off = activity.row(i).last(disc_.size());
    blur_disc(centre, on);
    blur_disc(surround, off);
    for (std::size_t j = 0; j < on.size(); ++j) {
      const float difference = gains[j][0] * on[j] + gains[j][1] * off[j];
      const bool is_real = std::abs(difference) > resolution * std::abs(on[j]);
      on[j] = is_real ? std::max(difference, 0.0F) : 0;
      off[j] = is_real ? std::max(-difference, 0.0F) : 0;
    }
    scale_to_unit_length(activity.row(i));
  }
  return activity;
}

Arrays CentreSurround::coordinates(double density) const {
  const auto position = [&](Index index) { return pixel_position(index, diameter_, density); };
  std::vector<double> down(disc_.size());
  std::vector<double> right(disc_.size());
  for (std::size_t j = 0; j < disc_.size(); ++j) {
    down[j] = position(disc_[j] / diameter_);
    right[j] = position(disc_[j] % diameter_);
  }
  return plane_coordinates("disc_pixel", {disc_pixels()}, down, {disc_pixels()}, right,
                           "the receptor");
}

std::vector<float> CentreSurround::picture(std::span<const float> by_cell) const {
  std::vector<float> pixels(square(diameter_), missing);
  for (std::size_t j = 0; j < disc_.size(); ++j)
    pixels[disc_[j]] = by_cell[j] - by_cell[disc_.size() + j];
  return pixels;
}

}  // namespace cortimap

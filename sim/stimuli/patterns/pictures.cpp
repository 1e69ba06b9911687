#include "sim/stimuli/patterns/pictures.hpp"

#include <numeric>

namespace cortimap {
namespace {

/// Bilinear. Beyond its edges the image is mirrored.
double interpolated(const Matrix& image, double row, double column) {
  const auto split_up = [](double place, Index size) {
    const auto last = static_cast<double>(size - 1);
    const double inside =
        place >= 0 && place <= last ? place : std::abs(std::remainder(place, 2 * last));
    const Index before = std::min(static_cast<Index>(inside), size - 2);
    return std::pair(before, inside - static_cast<double>(before));
  };
  const auto [top, down] = split_up(row, image.rows);
  const auto [left, right] = split_up(column, image.columns);
  const float* above = &image.values[top * image.columns + left];
  const float* below = above + image.columns;
  return (1 - down) * ((1 - right) * above[0] + right * above[1]) +
         down * ((1 - right) * below[0] + right * below[1]);
}

/// A Gaussian along a line, with a tap every `stride` pixels.
Matrix smeared(const Matrix& picture, double sigma, double stride, double angle) {
  const auto reach = static_cast<Index>(3 * sigma / stride);
  const auto weight_of = [&](Index tap) {
    return std::exp(-square(static_cast<double>(tap) * stride / sigma) / 2);
  };
  double total = 0;
  for (Index tap = -reach; tap <= reach; ++tap) total += weight_of(tap);
  Matrix result(picture.rows, picture.columns);
  for (Index tap = -reach; tap <= reach; ++tap) {
    const double weight = weight_of(tap) / total;
    const double up = static_cast<double>(tap) * stride * std::sin(angle);
    const double right = static_cast<double>(tap) * stride * std::cos(angle);
    for (Index row = 0; row < picture.rows; ++row) {
      for (Index column = 0; column < picture.columns; ++column) {
        result(row, column) +=
            static_cast<float>(weight * interpolated(picture, static_cast<double>(row) - up,
                                                     static_cast<double>(column) + right));
      }
    }
  }
  return result;
}

/// After a narrow blur, the rest of a wide one needs few taps.
Matrix blurred_along(Matrix picture, double sigma, double angle) {
  if (sigma == 0) return picture;
  if (sigma < 4) return smeared(picture, sigma, std::min(sigma, 1.0), angle);
  const double narrow = std::sqrt(sigma);
  return smeared(smeared(picture, narrow, 1, angle), std::sqrt(sigma * sigma - sigma), narrow,
                 angle);
}

}  // namespace

void Goggles::declare(const Schema& schema, Scene& scene) {
  schema.add("goggles_blur", blur, Range::at_least(0).at_most(1000),
             "The standard deviation of a blur along one orientation, which leaves only the edges "
             "at that orientation. The pictures are then upright by default.");
  schema.add("goggles_blur_across", blur_across, Range::at_least(0).at_most(1000),
             "The standard deviation of the goggles' blur at right angles to their orientation.");
  schema.add("goggles_degrees", degrees,
             "The orientation that the goggles leave, anticlockwise from horizontal.");
  if (blur > 0 && !scene.orientation_degrees) scene.orientation_degrees = 0;
}

Matrix Goggles::blurred(Matrix picture, double density, const Scene& scene) const {
  const double angle = (degrees - scene.orientation_degrees.value_or(0)) * std::numbers::pi / 180;
  return blurred_along(blurred_along(std::move(picture), blur * density, angle),
                       blur_across * density, angle + std::numbers::pi / 2);
}

void PicturePattern::Parameters::declare(const Schema& schema) {
  scene.declare(schema);
  scene.declare_orientation(schema);
  schema.add("shift", shift, Range::at_least(0).at_most(1e6),
             "A patch's centre lies within this of its picture's middle, along each axis. Without "
             "it, a patch lies anywhere in the picture.");
  schema.add("magnification", magnification, Range::at_least(1).at_most(1000),
             "Each patch is enlarged by a random factor from 1 to this, evenly in its logarithm.");
  goggles.declare(schema, scene);
}

std::vector<InputSheet::Colour> PicturePattern::colours() const {
  std::vector<InputSheet::Colour> found;
  for (const InputSheet& sheet : sheets()) {
    if (std::ranges::count(found, sheet.colour) == 0) found.push_back(sheet.colour);
  }
  return found;
}

void PicturePattern::add_picture(InputSheet::Colour colour, std::shared_ptr<const Matrix> picture) {
  pictures_[static_cast<std::size_t>(colour)].push_back(std::move(picture));
}

/// The patch lies within the picture wherever that is large enough to hold it at its angle.
void PicturePattern::paint(const View& view, RandomStream& random, std::span<float> patch) const {
  const Item item = place(view, random, 2 * std::numbers::pi);
  const auto& pictures = pictures_[static_cast<std::size_t>(view.sheet.colour)];
  const Index count = std::ssize(pictures);
  const Index frames = view.scene.is_film ? std::min(view.scene.frames, count) : 1;
  Index chosen = random.below(count - frames + 1);
  if (view.scene.is_film) {
    const Index frame = std::lround(view.time + share(view.scene.frames - 1, 2));
    chosen = ((chosen + frame) % count + count) % count;
  }
  const Matrix& image = *pictures[chosen];
  const double scale = magnification_ > 1 ? std::pow(magnification_, -random.uniform()) : 1;
  const auto middle_of_patch = [&](Index pixels, Index along, Index across) {
    const double middle = static_cast<double>(pixels - 1) / 2;
    if (shift_) return middle + canvas().density * random.uniform(-*shift_, *shift_);
    const double half = scale *
                        (std::abs(item.cosine) * static_cast<double>(along - 1) +
                         std::abs(item.sine) * static_cast<double>(across - 1)) /
                        2;
    const auto places = static_cast<Index>(static_cast<double>(pixels) - 2 * half + 1e-9);
    return places < 1 ? middle : half + static_cast<double>(random.below(places));
  };
  const double middle_row = middle_of_patch(image.rows, canvas().rows, canvas().columns);
  const double middle_column = middle_of_patch(image.columns, canvas().columns, canvas().rows);
  const auto in_pixels = [&](std::vector<double> places, double shift) {
    const auto [low, high] = std::ranges::minmax(places);
    for (double& at : places)
      at = (at - std::midpoint(low, high) - shift) * canvas().density * scale;
    return places;
  };
  const auto [centre_x, centre_y] = unbroken_centre(view.scene, random);
  const std::vector<double> xs = in_pixels(xs_from(view, centre_x), item.shift_x);
  auto pixel = patch.begin();
  for (const double y : in_pixels(ys_from(view, centre_y), item.shift_y)) {
    for (const double x : xs) {
      const double row = middle_row - (y * item.cosine - x * item.sine);
      const double column = middle_column + x * item.cosine + y * item.sine;
      *pixel++ = static_cast<float>(view.scene.contrast * interpolated(image, row, column));
    }
  }
}

}  // namespace cortimap

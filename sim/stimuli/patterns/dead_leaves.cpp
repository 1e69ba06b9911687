#include "sim/core/memory.hpp"
#include "sim/stimuli/patterns/kinds.hpp"
#include "sim/stimuli/patterns/pictures.hpp"

namespace cortimap {
namespace {

constexpr const char* about_dead_leaves =
    R"(Opaque discs of random brightness fall on one another until they cover the ground. The density of their radii r is in proportion to 1 / r^3, so the scene looks alike at every scale: it has sharp edges, and a power spectrum near 1 / f^2, as photographs do. The seed makes a few such pictures, and each stimulus is a patch of one.)";

/// Round the edges, so that they are covered as thickly as the middle.
void drop_leaf(double x, double y, double radius, float level, Matrix& picture) {
  const Index side = picture.rows;
  const auto wrapped_index = [&](Index i) { return (i + side) % side; };
  for (auto row = static_cast<Index>(std::ceil(y - radius)); static_cast<double>(row) <= y + radius;
       ++row) {
    const double half =
        std::sqrt(std::max(0.0, square(radius) - square(static_cast<double>(row) - y)));
    const std::span<float> line = picture.row(wrapped_index(row));
    const auto first = static_cast<Index>(std::ceil(x - half));
    const Index length = std::min(side, static_cast<Index>(std::floor(x + half)) + 1 - first);
    const Index start = wrapped_index(first);
    const Index before_edge = std::min(length, side - start);
    std::fill_n(line.begin() + start, before_edge, level);
    std::fill_n(line.begin(), length - before_edge, level);
  }
}

class DeadLeaves : public PicturePattern {
 public:
  struct Parameters : PicturePattern::Parameters {
    double smallest_radius = 0.06;
    double largest_radius = 3;
    double leaf_saturation = 0.5;
    Index pictures = 16;

    void declare(const Schema& schema) {
      PicturePattern::Parameters::declare(schema);
      schema.add("smallest_radius", smallest_radius, Range::above(0),
                 "The radius of the smallest leaves, which is at least half a receptor.");
      schema.add("largest_radius", largest_radius, Range::at_least(smallest_radius),
                 "The radius of the largest leaves, which is at most half a picture.");
      schema.add("leaf_saturation", leaf_saturation, Range::zero_to_one(),
                 "For input sheets with a colour: the saturation of each leaf's random hue.");
      schema.add("pictures", pictures, Range::at_least(1).at_most(1e4),
                 "How many pictures are made, from which the patches are cut.");
    }
  };

  DeadLeaves(const Parameters& parameters, const Context& context)
      : PicturePattern(parameters, context) {
    const Index side = std::max<Index>(256, 2 * std::max(canvas().rows, canvas().columns));
    require_memory(static_cast<double>(sizeof(float) * colours().size()) *
                       static_cast<double>(parameters.pictures * side * side),
                   fmt::format("{} pictures of dead leaves", parameters.pictures));
    for (const InputSheet::Colour colour : colours()) {
      for (Index i = 0; i < parameters.pictures; ++i) {
        Matrix picture = covered(parameters, side, colour, {context.seed, Purpose::layout, i});
        add_picture(colour, std::make_shared<Matrix>(parameters.goggles.blurred(
                                std::move(picture), canvas().density, scene())));
      }
    }
  }

 private:
  Matrix covered(const Parameters& leaves, Index side, InputSheet::Colour colour,
                 RandomStream random) const {
    constexpr double layers = 8;  // which leave a 3,000th of the ground bare
    const auto length = static_cast<double>(side);
    const auto in_pixels = [&](double radius) {
      return std::clamp(radius * canvas().density, 0.5, length / 2);
    };
    const double low = 1 / square(in_pixels(leaves.largest_radius));
    const double high = 1 / square(in_pixels(leaves.smallest_radius));
    Matrix picture(side, std::vector(side * side, 0.5F));
    for (double area = 0; area < layers * length * length;) {
      const double radius = 1 / std::sqrt(random.uniform(low, high));
      const double x = random.uniform(0, length);
      const double y = random.uniform(0, length);
      const double brightness = random.uniform();
      const double level =
          brightness * tint(colour, random.uniform(0, 360), leaves.leaf_saturation);
      drop_leaf(x, y, radius, static_cast<float>(level), picture);
      area += std::numbers::pi * radius * radius;
    }
    return picture;
  }
};

}  // namespace

Kind<Pattern> dead_leaves_pattern() {
  return Kind<Pattern>::of<DeadLeaves>(
      "dead_leaves", "Generated scenes with the statistics of photographs", about_dead_leaves);
}

}  // namespace cortimap

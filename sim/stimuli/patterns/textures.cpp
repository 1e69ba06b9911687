// Random pixels and dots.

#include <array>
#include <cstring>

#include "sim/kernels/cpu/blur.hpp"
#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {
namespace {

/// Random pixels, which are drawn for the canvas so that every sheet sees the same ones.
class Texture : public Pattern {
 public:
  using Pattern::Pattern;

 protected:
  virtual void fill_canvas(const View& view, RandomStream& random,
                           std::span<float> pixels) const = 0;

  /// Shifts them as the item is shifted, by whole pixels and round the edges.
  void roll(const Item& item, std::span<float> pixels) const {
    const auto back = [&](double length, Index size) {
      return (size - std::lround(length * canvas().density) % size) % size;
    };
    const Index columns = canvas().columns;
    std::ranges::rotate(pixels, pixels.begin() + columns * back(-item.shift_y, canvas().rows));
    for (auto row = pixels.begin(); row != pixels.end(); row += columns)
      std::rotate(row, row + back(item.shift_x, columns), row + columns);
  }

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const final {
    if (view.sheet.rows == canvas().rows && view.sheet.columns == canvas().columns) {
      fill_canvas(view, random, image);
      return;
    }
    Matrix whole(canvas().rows, canvas().columns);
    fill_canvas(view, random, whole.values);
    std::ranges::copy(seen_by(view.sheet, whole, canvas().density), image.begin());
  }
};

class Noise : public Texture {
 public:
  using Parameters = Scene;
  using Texture::Texture;

 private:
  void fill_canvas(const View& view, RandomStream& random, std::span<float> pixels) const override {
    const Item item = place(view, random);
    for (float& pixel : pixels) pixel = static_cast<float>(view.scene.contrast * random.uniform());
    roll(item, pixels);
  }
};

constexpr auto dots_of_byte = [] {
  std::array<std::array<float, 8>, 256> dots{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) dots[byte][bit] = static_cast<float>(byte >> bit & 1U);
  }
  return dots;
}();

/// Each pixel is 0 or 1 with equal odds before the blur. The dots cover a larger field than the
/// canvas, so that its edges are like its middle.
class Dots : public Texture {
 public:
  struct Parameters {
    Scene scene;
    double blur = 1.5;

    void declare(const Schema& schema) {
      scene.declare(schema);
      schema.add("blur", blur, Range::at_least(0).at_most(100),
                 "The standard deviation with which the dots are blurred, in pixels.");
    }
  };

  Dots(const Parameters& parameters, const Context& context)
      : Texture(parameters.scene, context),
        blur_(parameters.blur),
        dots_(canvas().rows + 2 * blur_.margin(), canvas().columns + 2 * blur_.margin()) {}

 private:
  void fill_canvas(const View& view, RandomStream& random, std::span<float> pixels) const override {
    std::uint64_t bits = 0;
    const std::size_t count = dots_.values.size();
    for (std::size_t i = 0; i < count; i += 8, bits >>= 8U) {
      if (i % 64 == 0) bits = random.bits();
      const auto& eight = dots_of_byte[bits & 255U];
      if (i + 8 <= count) {
        std::memcpy(&dots_.values[i], eight.data(), sizeof eight);
      } else {
        std::copy_n(eight.begin(), count - i, &dots_.values[i]);
      }
    }
    blur_.apply(dots_, pixels);
    if (view.scene.contrast != 1) {
      for (float& pixel : pixels) pixel *= static_cast<float>(view.scene.contrast);
    }
    if (view.scene.speed != 0 || view.disparity != 0) roll(place(view, random), pixels);
  }

  mutable GaussianBlur blur_;
  mutable Matrix dots_;
};

/// Black and white squares. Those of a disc have the disparity, and those around it have none, so
/// neither eye alone can see the disc.
class Stereograms : public Pattern {
 public:
  struct Parameters {
    Scene scene{.spread = 0};
    double radius = 0.5;
    double dot_size = 1.0 / 24;
    double white_share = 0.5;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_place(schema);
      schema.add("radius", radius, Range::at_least(0),
                 "The radius of the disc whose dots have the disparity.");
      schema.add("dot_size", dot_size, Range::at_least(1e-6), "The side of a square dot.");
      schema.add("white_share", white_share, Range::zero_to_one(),
                 "The share of the dots that are white.");
    }
  };

  Stereograms(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context), dots_(parameters) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    Item item = place(view, random);
    item.cosine = 1;
    item.sine = 0;
    const Seed of_disc = random.bits();
    const Seed of_ground = random.bits();
    // The small step keeps a receptor that lies on an edge to one side of it.
    const auto cell = [&](double at) { return std::floor(at / dots_.dot_size + 1e-6); };
    const auto is_white = [&](Seed dots, double x, double y) {
      constexpr std::uint64_t row_length = 1U << 31U;
      const auto number = static_cast<std::uint64_t>(static_cast<Index>(cell(y))) * row_length +
                          static_cast<std::uint64_t>(static_cast<Index>(cell(x)));
      return RandomStream(dots, Purpose::layout, static_cast<Index>(number))
          .chance(dots_.white_share);
    };
    brighten(view, item, image, [&](double x, double y) {
      const bool is_in_disc = x * x + y * y < square(dots_.radius);
      return static_cast<double>(is_in_disc ? is_white(of_disc, x, y)
                                            : is_white(of_ground, x + view.disparity, y));
    });
  }

  Parameters dots_;
};

}  // namespace

Kind<Pattern> noise_pattern() { return Kind<Pattern>::of<Noise>("noise", "Uniform noise"); }

Kind<Pattern> dots_pattern() { return Kind<Pattern>::of<Dots>("dots", "Blurred random dots"); }

Kind<Pattern> stereograms_pattern() {
  return Kind<Pattern>::of<Stereograms>("stereograms", "Random-dot stereograms of a disc");
}

}  // namespace cortimap

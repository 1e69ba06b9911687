// Sine waves about a mean of one half.

#include <complex>

#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {
namespace {

class Gratings : public Pattern {
 public:
  struct Parameters : Scene {
    void declare(const Schema& schema) {
      Scene::declare(schema);
      declare_orientation(schema);
      declare_wave(schema);
    }
  };
  using Pattern::Pattern;

 private:
  /// 1/2 + contrast / 2 sin(k (y cosine - x sine) + phase), as a wave along x times one along y.
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    const Item item = place(view, random);
    const auto [centre_x, centre_y] = unbroken_centre(view.scene, random);
    const double k = 2 * std::numbers::pi * view.scene.frequency;
    std::vector<std::complex<double>> along_x;
    for (const double x : xs_from(view, centre_x))
      along_x.push_back(
          std::polar(view.scene.contrast / 2, -k * item.sine * (centre_x + x - item.shift_x)));
    auto pixel = image.begin();
    for (const double y : ys_from(view, centre_y)) {
      const auto along_y =
          std::polar(1.0, item.phase + k * item.cosine * (centre_y + y - item.shift_y));
      for (const std::complex<double> wave : along_x)
        *pixel++ = static_cast<float>(std::max(0.0, 0.5 + std::imag(wave * along_y)));
    }
  }
};

class Gabors : public Pattern {
 public:
  struct Parameters {
    Scene scene;
    double width = 0.12;
    double length = 0.18;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::above(0),
                 "The envelope's standard deviation across the stripes.");
      schema.add("length", length, Range::above(0),
                 "The envelope's standard deviation along the stripes.");
      scene.declare_orientation(schema);
      scene.declare_wave(schema);
    }
  };

  Gabors(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context),
        per_width_(1 / parameters.width),
        per_length_(1 / parameters.length) {}

 private:
  float ground() const override { return 0.5; }

  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    constexpr double faintest = 20;  // in squared deviations: a twenty-thousandth
    const Item item = place(view, random);
    const double k = 2 * std::numbers::pi * view.scene.frequency;
    const auto amplitude = static_cast<float>(view.scene.contrast / 2);
    each_pixel(view, item, image, [&](float& pixel, double along, double across) {
      const double q = square(along * per_length_) + square(across * per_width_);
      if (q > faintest) return;
      pixel = std::max(0.0F, pixel + amplitude * std::exp(static_cast<float>(-q / 2)) *
                                         std::sin(static_cast<float>(k * across + item.phase)));
    });
  }

  double per_width_;
  double per_length_;
};

/// The gratings drift, and their windows stay.
class CentreSurroundGratings : public Pattern {
 public:
  struct Parameters {
    Scene scene{.spread = 0};
    double radius = 0.3;
    double gap = 0;
    double surround_radius = 1;
    double surround_contrast = 1;
    double surround_turn_degrees = 90;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_place(schema);
      scene.declare_orientation(schema);
      scene.declare_wave(schema);
      schema.add("radius", radius, Range::at_least(0), "The radius of the central grating.");
      schema.add("gap", gap, Range::at_least(0), "The width of a grey ring around the centre.");
      schema.add("surround_radius", surround_radius, Range::at_least(0),
                 "The outer radius of the surrounding grating.");
      schema.add("surround_contrast", surround_contrast, Range::at_least(0),
                 "The surround's contrast. `contrast` is the centre's.");
      schema.add("surround_turn_degrees", surround_turn_degrees,
                 "The surround's orientation, anticlockwise from the centre's.");
    }
  };

  CentreSurroundGratings(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context), windows_(parameters) {}

 private:
  float ground() const override { return 0.5; }

  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    const Item item = unmoved(view, place(view, random));
    const auto turn = std::polar(1.0, windows_.surround_turn_degrees * std::numbers::pi / 180);
    const double k = 2 * std::numbers::pi * view.scene.frequency;
    const double phase = item.phase - k * view.scene.speed * view.time;
    const auto wave = [&](double contrast, double across) {
      return static_cast<float>(std::max(0.0, 0.5 + contrast / 2 * std::sin(k * across + phase)));
    };
    each_pixel(view, item, image, [&](float& pixel, double along, double across) {
      const double distance = std::sqrt(along * along + across * across);
      if (distance < windows_.radius) {
        pixel = wave(view.scene.contrast, across);
      } else if (distance >= windows_.radius + windows_.gap &&
                 distance < windows_.surround_radius) {
        pixel = wave(windows_.surround_contrast, across * turn.real() - along * turn.imag());
      }
    });
  }

  Parameters windows_;
};

}  // namespace

Kind<Pattern> gratings_pattern() {
  return Kind<Pattern>::of<Gratings>("gratings", "Sine gratings");
}

Kind<Pattern> gabors_pattern() {
  return Kind<Pattern>::of<Gabors>("gabors", "Patches of grating under a Gaussian");
}

Kind<Pattern> centre_surround_pattern() {
  return Kind<Pattern>::of<CentreSurroundGratings>(
      "centre_surround", "A disc of one grating within a ring of another");
}

}  // namespace cortimap

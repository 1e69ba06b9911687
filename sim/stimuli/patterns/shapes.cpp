// Bright shapes on a dark ground.

#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {
namespace {

class Blobs : public Pattern {
 public:
  struct Parameters {
    Scene scene;
    double width = 0.044194;
    double length = 0.206239;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::above(0), "The standard deviation across a blob.");
      schema.add("length", length, Range::above(0), "The standard deviation along a blob.");
      scene.declare_orientation(schema);
    }
  };

  Blobs(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context),
        per_width_(1 / parameters.width),
        per_length_(1 / parameters.length) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    brighten(view, place(view, random), image, [&](double along, double across) {
      return cut_gaussian(square(along * per_length_) + square(across * per_width_));
    });
  }

  double per_width_;
  double per_length_;
};

class Discs : public Pattern {
 public:
  struct Parameters {
    Scene scene;
    double width = 0.044194;
    double radius = 0.3;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::above(0),
                 "The standard deviation of a disc's blurred edge.");
      schema.add("radius", radius, Range::at_least(0), "The radius of a disc.");
    }
  };

  Discs(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context),
        per_width_(1 / parameters.width),
        radius_(parameters.radius) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    brighten(view, place(view, random), image, [&](double x, double y) {
      const double beyond = std::max(0.0, std::sqrt(x * x + y * y) - radius_);
      return cut_gaussian(square(beyond * per_width_));
    });
  }

  double per_width_;
  double radius_;
};

class Bars : public Pattern {
 public:
  struct Parameters {
    Scene scene;
    double width = 0.1;
    double length = 0.6;
    double edge = 0.02;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::at_least(0), "The width of a bar.");
      schema.add("length", length, Range::at_least(0), "The length of a bar.");
      schema.add("edge", edge, Range::above(0), "The standard deviation of a bar's blurred edge.");
      scene.declare_orientation(schema);
    }
  };

  Bars(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context), bar_(parameters) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    const double sharpness = 1 / square(bar_.edge);
    brighten(view, place(view, random), image, [&](double along, double across) {
      return cut_gaussian(sharpness * (square(std::max(0.0, std::abs(along) - bar_.length / 2)) +
                                       square(std::max(0.0, std::abs(across) - bar_.width / 2))));
    });
  }

  Parameters bar_;
};

class Rings : public Pattern {
 public:
  struct Parameters {
    Scene scene;
    double width = 0.044194;
    double radius = 0.3;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::above(0), "The standard deviation across a ring's line.");
      schema.add("radius", radius, Range::at_least(0), "The radius of a ring.");
    }
  };

  Rings(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context), ring_(parameters) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    const double reach = square(ring_.radius + 6 * ring_.width);
    brighten(view, place(view, random), image, [&](double x, double y) {
      if (x * x + y * y > reach) return 0.0;
      return cut_gaussian(square((std::sqrt(x * x + y * y) - ring_.radius) / ring_.width));
    });
  }

  Parameters ring_;
};

}  // namespace

Kind<Pattern> blobs_pattern() { return Kind<Pattern>::of<Blobs>("blobs", "Elongated Gaussians"); }

Kind<Pattern> discs_pattern() {
  return Kind<Pattern>::of<Discs>("discs", "Discs with blurred edges");
}

Kind<Pattern> bars_pattern() { return Kind<Pattern>::of<Bars>("bars", "Bars with blurred edges"); }

Kind<Pattern> rings_pattern() { return Kind<Pattern>::of<Rings>("rings", "Thin rings"); }

}  // namespace cortimap

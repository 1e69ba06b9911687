#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {
namespace {

constexpr const char* about_waves =
    R"(Each wave starts on the rim of a round domain, spreads across it as a curved front, and dies at its edge. It is a description of retinal waves, not a model of the cells that make them, and the silences between waves are left out. With a unit of length as a millimetre, the default width is fitted to the fall of correlation with distance in newborn ferrets (Wong, Meister and Shatz, 1993).)";

class Waves : public Pattern {
 public:
  struct Parameters {
    Scene scene{.speed = 0.125};
    double width = 0.065;
    double radius = 0.5;

    void declare(const Schema& schema) {
      scene.declare(schema);
      scene.declare_items(schema);
      schema.add("width", width, Range::above(0), "The standard deviation across a wave's front.");
      schema.add("radius", radius, Range::above(0),
                 "The radius of the domain that a wave crosses.");
    }
  };

  Waves(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context),
        per_width_(1 / parameters.width),
        radius_(parameters.radius) {}

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override {
    const Item item = unmoved(view, place(view, random, 2 * std::numbers::pi));
    const double front = radius_ + view.scene.speed * view.time;
    const double reach = square(radius_ + 6 / per_width_);
    brighten(view, item, image, [&](double along, double across) {
      const double from_middle = along * along + across * across;
      if (from_middle > reach) return 0.0;
      const double from_start = std::sqrt(along * along + square(across + radius_));
      const double beyond = std::max(0.0, std::sqrt(from_middle) - radius_);
      return cut_gaussian(square(per_width_) * (square(from_start - front) + square(beyond)));
    });
  }

  double per_width_;
  double radius_;
};

}  // namespace

Kind<Pattern> waves_pattern() {
  return Kind<Pattern>::of<Waves>("waves", "Retinal waves, as travelling fronts", about_waves);
}

}  // namespace cortimap

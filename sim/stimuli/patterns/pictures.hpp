#pragma once

#include <array>
#include <memory>

#include "sim/stimuli/patterns/pattern.hpp"

namespace cortimap {

/// Goggles that smear what is seen along one orientation, so that only edges at it stay sharp.
struct Goggles {
  double blur = 0;
  double blur_across = 0;
  double degrees = 90;

  /// With goggles, the scene's pictures are upright unless it says otherwise.
  void declare(const Schema& schema, Scene& scene);
  /// `density` is the picture's pixels per unit of length.
  Matrix blurred(Matrix picture, double density, const Scene& scene) const;
};

/// Patches of pictures that have the density of the canvas.
class PicturePattern : public Pattern {
 public:
  struct Parameters {
    Scene scene{.saturation = 0};
    std::optional<double> shift;
    double magnification = 1;
    Goggles goggles;

    void declare(const Schema& schema);
  };

 protected:
  PicturePattern(const Parameters& parameters, const Context& context)
      : Pattern(parameters.scene, context),
        shift_(parameters.shift),
        magnification_(parameters.magnification) {}

  /// The colours that the sheets have, each of which needs every picture.
  std::vector<InputSheet::Colour> colours() const;
  void add_picture(InputSheet::Colour colour, std::shared_ptr<const Matrix> picture);

 private:
  void paint(const View& view, RandomStream& random, std::span<float> patch) const final;

  std::optional<double> shift_;
  double magnification_;
  /// By colour. They are the frames of a film, if the scene is one.
  std::array<std::vector<std::shared_ptr<const Matrix>>, 4> pictures_;
};

}  // namespace cortimap

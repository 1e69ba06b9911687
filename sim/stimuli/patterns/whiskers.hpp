#pragma once

#include "sim/stimuli/patterns/pattern.hpp"

namespace cortimap {

/// Whiskers that are deflected by an edge. Each has a square barrel of receptors.
class Whiskers : public Pattern {
 public:
  struct Parameters {
    Scene scene{.contrast = 0.25};
    Index barrel = 5;
    double concentration = 3;
    /// For probes: only the whisker at the scene's position moves, in just the scene's direction.
    bool is_alone = false;

    void declare(const Schema& schema);
    void declare_barrel(const Schema& schema);
  };

  Whiskers(const Parameters& parameters, const Context& context);

  double barrel_side() const { return static_cast<double>(whiskers_.barrel) / canvas().density; }
  /// Of the barrels' middles, from the left and from the top.
  std::vector<double> xs() const;
  std::vector<double> ys() const;

 private:
  void paint(const View& view, RandomStream& random, std::span<float> image) const override;
  std::vector<double> middles(Index receptors, double step) const;

  Parameters whiskers_;
};

}  // namespace cortimap

#pragma once

#include <string>
#include <vector>

#include "models/subject.hpp"
#include "sim/stimuli/shape.hpp"

namespace cortimap {

/// Points drawn from a mixture of named shapes, each labelled with the shape that it came from.
class Shapes : public Subject {
 public:
  struct Part {
    std::string name;
    Shape shape;
    double weight = 1;
  };

  struct Parameters {
    std::vector<Part> parts;
    std::vector<std::string> features;
    std::string units = "1";

    void declare(const Schema& schema);
    void declare_features(const Schema& schema);
  };

  Shapes(const Parameters& parameters, const Context& context);

  Arrays inputs() const override { return sample_inputs(); }
  std::vector<Figure> figures(const Lattice& lattice) const override {
    return {net_figure(lattice)};
  }
};

}  // namespace cortimap

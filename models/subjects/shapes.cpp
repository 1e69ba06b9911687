#include "models/subjects/shapes.hpp"

#include <algorithm>

#include "models/catalogue.hpp"

namespace cortimap {
namespace {

std::vector<std::string> feature_names(std::vector<std::string> names, Index count) {
  if (!names.empty() && std::ssize(names) != count) {
    throw ParameterError("stimulus.features", "has {} names for {} features", names.size(), count);
  }
  for (Index f = std::ssize(names); f < count; ++f) {
    names.push_back(count <= 3 ? std::string(1, "xyz"[f]) : fmt::format("x{}", f + 1));
  }
  return names;
}

struct Uniform : Shapes {
  struct Parameters : Shapes::Parameters {
    void declare(const Schema& schema) {
      parts.emplace_back().shape.declare_box(schema);
      declare_features(schema);
    }
  };
  using Shapes::Shapes;
};

}  // namespace

void Shapes::Parameters::declare_features(const Schema& schema) {
  schema.add("features", features, "Their names. With none, x, y and z.");
  schema.add("units", units, "Their units, for the log and the figures.");
}

void Shapes::Parameters::declare(const Schema& schema) {
  declare_features(schema);
  for (const std::string& name :
       schema.given("part") ? schema.named_tables("part") : Key{"square"}) {
    const Schema table = schema.section("part").section(name);
    Part& part = parts.emplace_back(Part{name});
    part.shape.declare(table);
    table.add("weight", part.weight, Range::at_least(0),
              "How often it is drawn from, against the other parts.");
  }
}

Shapes::Shapes(const Parameters& parameters, const Context& context) {
  const std::vector<Part>& parts = parameters.parts;
  std::vector<double> weights;
  for (const auto& [name, shape, weight] : parts) {
    const std::string table = name.empty() ? "stimulus" : "stimulus.part." + name;
    shape.check(table);
    if (shape.dimensions() != parts.front().shape.dimensions()) {
      throw ParameterError(table, "has {} features, but the first part has {}", shape.dimensions(),
                           parts.front().shape.dimensions());
    }
    weights.push_back(weight);
  }
  if (std::ranges::max(weights) == 0)
    throw ParameterError("stimulus.part", "has no part with any weight");

  const auto draw = [parts, weights](RandomStream& random, std::span<float> point) {
    const Index part = parts.size() == 1 ? 0 : random.weighted(weights);
    parts[part].shape.draw(random, point);
    return part;
  };
  set_stimulus(std::make_unique<GeneratedStimulus>(
      InputSpace::of_points(feature_names(parameters.features, parts.front().shape.dimensions()),
                            parameters.units),
      context.seed, draw, parts.size() == 1 ? std::vector<std::string>{} : names_of(parts)));
}

Kind<Subject> shapes_subject() {
  return Kind<Subject>::of<Shapes>(
      "shapes", "Points from a mixture of boxes, Gaussians, rings and triangles");
}

Kind<Subject> uniform_subject() {
  return Kind<Subject>::of<Uniform>("uniform", "Points spread evenly over a box of any dimension");
}

}  // namespace cortimap

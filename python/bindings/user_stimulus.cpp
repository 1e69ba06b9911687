#include "python/bindings/user_code.hpp"

namespace cortimap::python {
namespace {

InputSpace space_for(const std::vector<Index>& shape, const Context& context) {
  if (shape.size() == 1) {
    std::vector<std::string> names(shape[0]);
    for (Index i = 0; i < shape[0]; ++i) names[i] = fmt::format("x{}", i + 1);
    return InputSpace::of_points(std::move(names));
  }
  InputSpace space =
      InputSpace::of_eyes(shape.size() == 2 ? 1 : shape[0], shape.rbegin()[1], shape.back());
  if (context.surface) space.density = context.surface->density;
  return space;
}

class FunctionStimulus : public Stimulus {
 public:
  FunctionStimulus(InputSpace space, Held source)
      : Stimulus(std::move(space)), source_(std::move(source)) {}

  void fill(Step first, Matrix& stimuli) const override {
    in_python([&] { stimuli = drawn(Purpose::stimulus, first, stimuli.rows); }, first);
  }
  Table sample(Index count, Purpose purpose) const override {
    return {.values = in_python([&] { return drawn(purpose, 0, count); }),
            .feature_names = space().features.labels};
  }

 private:
  Matrix drawn(Purpose purpose, Step first, Index count) const {
    const nb::object rows = source_->attr("draw")(static_cast<int>(purpose), first, count);
    return {features(), copy_of(nb::cast<Numbers<float>>(rows))};
  }

  Held source_;
};

class FunctionSubject : public Subject {
 public:
  FunctionSubject(const Held& part, const PartArguments& arguments, const Context& context) {
    in_python([&] {
      Held source(part->attr("build")(arguments, context.seed, context.surface.has_value()));
      InputSpace space = space_for(nb::cast<std::vector<Index>>(source->attr("shape")), context);
      set_stimulus(std::make_unique<FunctionStimulus>(std::move(space), std::move(source)));
    });
  }

  Arrays inputs() const override { return can_be_plotted() ? sample_inputs() : Arrays(); }
  std::vector<Figure> figures(const Lattice& lattice) const override {
    return can_be_plotted() ? std::vector{net_figure(lattice)} : std::vector<Figure>();
  }

 private:
  bool can_be_plotted() const { return stimulus().features() <= 3; }
};

}  // namespace

Kind<Subject> python_stimulus(const Held& part) {
  return kind_of<Subject>(part, [part](const Schema& schema) -> Builder<Subject> {
    return {[part, arguments = PartArguments(part, schema)](Context& context) {
      return std::make_unique<FunctionSubject>(part, arguments, context);
    }};
  });
}

}  // namespace cortimap::python

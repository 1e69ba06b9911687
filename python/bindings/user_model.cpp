#include "python/bindings/user_code.hpp"
#include "sim/config/toml.hpp"

namespace cortimap::python {
namespace {

class PythonModel : public Model {
 public:
  struct Parameters {
    Held part;
    Builder<Subject> subject;  ///< empty for a model that takes no stimuli
    Lesion lesion;
    PartArguments arguments;
  };

  PythonModel(const Parameters& parameters, Context& context)
      : subject_(parameters.subject.build ? parameters.subject(context) : nullptr),
        model_(in_python([&] {
          return Held(parameters.part->attr("build")(
              parameters.arguments, context.seed,
              subject_ ? std::optional(subject_->stimulus().space().shape()) : std::nullopt));
        })) {
    if (subject_) presenter_.emplace(subject_->stimulus(), parameters.lesion);
  }

  void advance(StepRange steps) override {
    if (presenter_) {
      presenter_->present(steps, [&](Block& block) {
        learn({block.first, block.first + block.size()}, block.stimuli.values);
      });
    } else {
      learn(steps, {});
    }
  }

  Arrays state() const override {
    return in_python([&] { return to_arrays(model_->attr("state")()); });
  }
  void set_step(Step step) override {
    in_python([&] { model_->attr("go_to")(step); });
  }
  void restore(const Arrays& state) override {
    in_python([&] {
      for (const Array& array : state) model_->attr("restore")(array.name, to_python(array)[0]);
    });
  }

  Snapshot observe(const ObservationTime& /*when*/) const override {
    return in_python([&] { return to_snapshot(model_->attr("observe")()); });
  }
  std::vector<Figure> figures() const override {
    return figures_from_json(
        in_python([&] { return nb::cast<std::string>(model_->attr("figures")()); }), "the model");
  }

  const InputSpace& input_space() const override {
    static const InputSpace nothing = InputSpace::of_points({});
    return subject_ ? subject_->stimulus().space() : nothing;
  }
  Presenter* presenter() override { return presenter_ ? &*presenter_ : nullptr; }

  std::vector<SheetInfo> sheets() const override {
    const auto shape =
        in_python([&] { return nb::cast<std::vector<Index>>(model_->attr("sheet_shape")); });
    if (shape.empty()) return {};
    return {{"sheet", Lattice({.shape = shape})}};
  }
  Matrix respond(const Matrix& stimuli, const ResponseRequest& request) const override {
    if (!presenter_) return Model::respond(stimuli, request);
    Matrix shown = presenter_->preprocessed(stimuli, request.heeds_lesion);
    return in_python([&] {
      const auto responses =
          nb::cast<Numbers<float>>(model_->attr("respond")(to_numpy(std::move(shown.values))));
      return Matrix(static_cast<Index>(responses.size()) / stimuli.rows, copy_of(responses));
    });
  }

 private:
  void learn(StepRange steps, const std::vector<float>& stimuli) {
    const nb::gil_scoped_acquire locked;
    try {
      model_->attr("advance")(steps.begin, steps.end, to_numpy(stimuli));
    } catch (const nb::python_error& failure) {
      rethrow_for_engine(failure, nb::cast<Step>(model_->attr("step")));
    }
  }

  std::unique_ptr<Subject> subject_;
  std::optional<Presenter> presenter_;
  Held model_;
};

Builder<Subject> declare_own_stimulus(const Schema& schema, const Value& defaults) {
  const Value* kind = defaults.find({"kind"});
  const Value* chosen = schema.given("kind");
  // The model's defaults belong to the kind that it names.
  const bool is_replaced = chosen != nullptr ? kind == nullptr || to_toml(*chosen) != to_toml(*kind)
                                             : schema.given("path") != nullptr;
  return declare_subject(is_replaced ? schema : schema.with_defaults(defaults.entries()),
                         "uniform");
}

}  // namespace

Kind<Model> python_model(const Held& part) {
  const auto steps = nb::cast<Step>(part->attr("steps"));
  const Value stimulus = to_value(part->attr("stimulus"), "the model's stimulus");
  return kind_of<Model>(part, [=](const Schema& schema) {
    declare_steps(schema, steps, "How many steps the model takes.");
    Builder<Subject> subject;
    Lesion lesion;
    if (!stimulus.entries().empty() || schema.given("stimulus") != nullptr) {
      subject = declare_own_stimulus(schema.section("stimulus"), stimulus);
      lesion.declare_receptors(schema.section("lesion"));
    }
    return Kind<Model>::builder_of<PythonModel>(
        PythonModel::Parameters{part, subject, lesion, PartArguments(part, schema)});
  });
}

}  // namespace cortimap::python

#include "python/bindings/user_code.hpp"
#include "sim/network/learning_rule.hpp"
#include "sim/network/response_function.hpp"

namespace cortimap::python {
namespace {

Held built(const Held& part, const PartArguments& arguments) {
  return in_python([&] { return Held(part->attr("build")(arguments)); });
}

class FunctionRule : public LearningRule {
 public:
  FunctionRule(Held rule, bool skips_silent_units)
      : LearningRule({.works_on_fields = true, .skips_silent_units = skips_silent_units}),
        rule_(std::move(rule)) {}

  Matrix changes(Fields fields) const override {
    const Index columns = fields.weights.columns;
    const auto across = static_cast<std::size_t>(fields.across);
    const std::vector shape{fields.outputs.size(), columns / square(across), across, across};
    return in_python(
        [&] {
          const nb::object found =
              (*rule_)(fields.step, to_numpy(std::move(fields.weights.values), shape),
                       to_numpy(std::move(fields.inputs.values), shape),
                       to_numpy(std::move(fields.outputs), {shape[0], 1, 1, 1}));
          return Matrix(columns, copy_of(nb::cast<Numbers<float>>(found)));
        },
        fields.step);
  }

 private:
  Held rule_;
};

class FunctionResponse : public ResponseFunction {
 public:
  explicit FunctionResponse(Held response) : ResponseFunction({}), response_(std::move(response)) {}

  void apply(Step step, Index columns, std::span<float> values) const override {
    const auto width = static_cast<std::size_t>(columns);
    in_python(
        [&] {
          const auto found = nb::cast<Numbers<float>>((*response_)(
              step,
              to_numpy(std::vector(values.begin(), values.end()), {values.size() / width, width})));
          std::copy_n(found.data(), values.size(), values.begin());
        },
        step);
  }

 private:
  Held response_;
};

}  // namespace

std::any python_rule(const Held& part) {
  return kind_of<LearningRule>(part, [part](const Schema& schema) -> Builder<LearningRule> {
    bool skips = false;
    schema.add("skip_silent_units", skips,
               "For a rule in Python: whether it is given only the units that are active, which is "
               "much faster, and right if it would change no other's weights.");
    return {[part, skips, arguments = PartArguments(part, schema)](Context& /*context*/) {
      return std::make_unique<FunctionRule>(built(part, arguments), skips);
    }};
  });
}

std::any python_response(const Held& part) {
  return kind_of<ResponseFunction>(part, [part](const Schema& schema) -> Builder<ResponseFunction> {
    return {[part, arguments = PartArguments(part, schema)](Context& /*context*/) {
      return std::make_unique<FunctionResponse>(built(part, arguments));
    }};
  });
}

}  // namespace cortimap::python

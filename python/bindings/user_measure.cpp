#include "models/probe.hpp"
#include "python/bindings/model_access.hpp"
#include "python/bindings/user_code.hpp"

namespace cortimap::python {
namespace {

class FunctionProbe : public Probe {
 public:
  explicit FunctionProbe(Held measure) : measure_(std::move(measure)) {}

  Snapshot observe(const Model& model, const ObservationTime& when) const override {
    return in_python([&] {
      const nb::object lent = nb::cast(LentModel(model, when));
      const LentModel::Loan loan(nb::cast<LentModel&>(lent));
      return to_snapshot(measure_->attr("observe")(lent));
    });
  }
  std::vector<Figure> figures(const Model& /*model*/) const override {
    return figures_from_json(
        in_python([&] { return nb::cast<std::string>(measure_->attr("figures")()); }), "a measure");
  }

 private:
  Held measure_;
};

}  // namespace

Kind<Probe> python_measure(const Held& part) {
  return kind_of<Probe>(part, [part](const Schema& schema) -> Builder<Probe> {
    const Key kind = schema.key_of("kind");
    const std::string table = kind.size() > 1 ? kind.rbegin()[1] : "measure";
    return {[part, table, arguments = PartArguments(part, schema)](Context& /*context*/) {
      return std::make_unique<FunctionProbe>(
          in_python([&] { return Held(part->attr("build")(arguments, table)); }));
    }};
  });
}

}  // namespace cortimap::python

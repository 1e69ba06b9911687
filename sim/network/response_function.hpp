#pragma once

#include <span>
#include <vector>

#include "sim/config/kind.hpp"

namespace cortimap {

/// A sheet's activity, as a function of each unit's input less its threshold.
class ResponseFunction {
 public:
  struct Traits {
    bool is_silent_below_threshold = false;
    bool is_never_negative = false;
  };

  explicit ResponseFunction(Traits own) : traits(own) {}
  virtual ~ResponseFunction() = default;

  /// In place, for a whole sheet, whose rows have so many `columns`.
  virtual void apply(Step step, Index columns, std::span<float> values) const = 0;

  const Traits traits;
};

std::vector<Kind<ResponseFunction>>& response_kinds();

/// For a struct with `declare(schema)`, `traits`, and `at(step)`, which gives a function of a
/// float.
template <class Function>
Kind<ResponseFunction> response_kind(std::string name, std::string summary) {
  class ForEachUnit : public ResponseFunction {
   public:
    ForEachUnit(const Function& function, Context& /*context*/)
        : ResponseFunction(Function::traits), function_(function) {}

    void apply(Step step, Index /*columns*/, std::span<float> values) const override {
      const auto respond = function_.at(step);
      const std::size_t units = values.size();
#pragma omp simd
      for (std::size_t unit = 0; unit < units; ++unit) values[unit] = respond(values[unit]);
    }

   private:
    Function function_;
  };
  return {std::move(name), std::move(summary), "", [](const Schema& schema) {
            Function function;
            function.declare(schema);
            return Kind<ResponseFunction>::builder_of<ForEachUnit>(function);
          }};
}

}  // namespace cortimap

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/config/kind.hpp"
#include "sim/core/matrix.hpp"

namespace cortimap {

/// How a projection's weights change at each step, before they are normalised. With the activity x
/// of a weight's source and y of its unit, and n weights in a field:
///
///     w += rate / n (input(y) x + weight(y) w + constant(y))
///
/// A rule that is not of this form works on whole fields instead, which is slower.
class LearningRule {
 public:
  struct Terms {
    float input = 0;
    float weight = 0;
    float constant = 0;
  };
  struct Traits {
    /// It has only an input term, which for y >= 0 is not negative. That allows a faster way.
    bool only_grows = false;
    /// Where each unit keeps a number from step to step, its first value.
    std::optional<float> first_trace{};
    bool works_on_fields = false;
    bool skips_silent_units = false;  ///< of one that does
  };
  /// Of some units, each as (source, y, x).
  struct Fields {
    Step step = 0;
    Index across = 0;  ///< the side of a field's square
    Matrix weights;
    Matrix inputs;
    std::vector<float> outputs;
  };

  explicit LearningRule(Traits own) : traits(own) {}
  virtual ~LearningRule() = default;

  /// For each unit. `traces` is empty unless it keeps them.
  virtual void find_terms(std::span<const float> outputs, std::span<float> traces,
                          std::span<Terms> terms) const;
  /// What stands in the brackets, for each weight.
  virtual Matrix changes(Fields fields) const;

  const Traits traits;
};

/// The first is "none", which builds nothing.
std::vector<Kind<LearningRule>>& rule_kinds();

/// For a struct with `declare(schema)`, `traits()` and `Terms operator()(float y, float& trace)`.
template <class Rule>
Kind<LearningRule> rule_kind(std::string name, std::string summary) {
  class ForEachUnit : public LearningRule {
   public:
    ForEachUnit(const Rule& rule, Context& /*context*/)
        : LearningRule(rule.traits()), rule_(rule) {}

    void find_terms(std::span<const float> outputs, std::span<float> traces,
                    std::span<Terms> terms) const override {
      float unused = 0;
      for (std::size_t unit = 0; unit < outputs.size(); ++unit)
        terms[unit] = rule_(outputs[unit], traces.empty() ? unused : traces[unit]);
    }

   private:
    Rule rule_;
  };
  return {std::move(name), std::move(summary), "", [](const Schema& schema) {
            Rule rule;
            rule.declare(schema);
            return Kind<LearningRule>::builder_of<ForEachUnit>(rule);
          }};
}

}  // namespace cortimap

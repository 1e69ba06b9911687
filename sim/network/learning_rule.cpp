#include "sim/network/learning_rule.hpp"

namespace cortimap {
namespace {

using Terms = LearningRule::Terms;
using Traits = LearningRule::Traits;

struct PlainRule {
  static void declare(const Schema& /*schema*/) {}
  static Traits traits() { return {}; }
};

struct Hebb : PlainRule {
  static Traits traits() { return {.only_grows = true}; }
  Terms operator()(float y, float& /*trace*/) const { return {y}; }
};

/// Oja (1982), Journal of Mathematical Biology 15, 267-273.
struct Oja : PlainRule {
  double decay = 1;

  void declare(const Schema& schema) {
    schema.add("decay", decay, Range::at_least(0),
               "For Oja's rule: a unit's weights tend to the length 1 / sqrt(decay).");
  }
  Terms operator()(float y, float& /*trace*/) const {
    return {y, -static_cast<float>(decay) * y * y};
  }
};

/// Bienenstock, Cooper and Munro (1982), Journal of Neuroscience 2, 32-48. The trace is the
/// threshold, which slides as in Intrator and Cooper (1992), Neural Networks 5, 3-17.
struct Bcm {
  double threshold = 0.5;
  double sliding_rate = 0;
  double target = 1;

  void declare(const Schema& schema) {
    schema.add("output_threshold", threshold,
               "For the BCM rule: a unit's weights grow while its activity is above this, and "
               "shrink while it is below.");
    schema.add("sliding_rate", sliding_rate, Range::zero_to_one(),
               "For the BCM rule: the share of the way that each unit's threshold moves toward "
               "y^2 / sliding_target at each step.");
    schema.add("sliding_target", target, Range::above(0),
               "For the BCM rule: the activity at which a steady unit's sliding threshold equals "
               "that activity.");
    schema.applies_only(sliding_rate > 0, {"sliding_target"}, "sliding_rate",
                        "with a sliding_rate above 0");
  }
  Traits traits() const { return {.first_trace = static_cast<float>(threshold)}; }
  Terms operator()(float y, float& trace) const {
    if (sliding_rate == 0) trace = static_cast<float>(threshold);
    const Terms terms{y * (y - trace)};
    trace += static_cast<float>(sliding_rate * (y * y / target - trace));
    return terms;
  }
};

/// Sejnowski (1977), Journal of Mathematical Biology 4, 303-321, with fixed thresholds.
struct Covariance : PlainRule {
  double output_threshold = 0.5;
  double input_threshold = 0;

  void declare(const Schema& schema) {
    schema.add("output_threshold", output_threshold,
               "For the covariance rule: what is subtracted from a unit's activity.");
    schema.add("input_threshold", input_threshold,
               "For the covariance rule: what is subtracted from each source's activity.");
  }
  Terms operator()(float y, float& /*trace*/) const {
    const float excess = y - static_cast<float>(output_threshold);
    return {excess, 0, -excess * static_cast<float>(input_threshold)};
  }
};

/// Conditional principal components: a weight tends to its source's mean while its unit is active.
struct Cpca : PlainRule {
  Terms operator()(float y, float& /*trace*/) const { return {y, -y}; }
};

/// Foldiak (1991), Neural Computation 3, 194-200.
struct Trace {
  double renewal = 0.3;
  double decay = 1;

  void declare(const Schema& schema) {
    schema.add("trace_rate", renewal, Range::zero_to_one(),
               "For the trace rule: the share of the way that a unit's trace t moves toward its "
               "activity at each step.");
    schema.add(
        "decay", decay, Range::at_least(0),
        "For the trace rule: how strongly a weight decays while its unit's trace is active.");
  }
  static Traits traits() { return {.first_trace = 0.0F}; }
  Terms operator()(float y, float& trace) const {
    trace += static_cast<float>(renewal) * (y - trace);
    return {trace, -static_cast<float>(decay) * trace};
  }
};

}  // namespace

void LearningRule::find_terms(std::span<const float> /*outputs*/, std::span<float> /*traces*/,
                              std::span<Terms> /*terms*/) const {
  throw InternalError("a rule must find its terms, or work on fields");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a rule may take the arrays over
Matrix LearningRule::changes(Fields /*fields*/) const {
  throw InternalError("a rule that works on fields must give their changes");
}

std::vector<Kind<LearningRule>>& rule_kinds() {
  static std::vector<Kind<LearningRule>> kinds{
      {"none", "The weights stay as they are", "",
       [](const Schema& /*schema*/) { return Builder<LearningRule>(); }},
      rule_kind<Hebb>("hebb", "y x"),
      rule_kind<Oja>("oja", "y (x - decay y w)"),
      rule_kind<Bcm>("bcm", "y (y - output_threshold) x, with a threshold that may slide"),
      rule_kind<Covariance>("covariance", "(y - output_threshold) (x - input_threshold)"),
      rule_kind<Cpca>("cpca", "y (x - w)"),
      rule_kind<Trace>("trace", "t (x - decay w), where t is a running average of y")};
  return kinds;
}

}  // namespace cortimap

#include "experiment/branch.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "sim/config/toml.hpp"

namespace cortimap {
namespace {

Step stored_step(const RunLog& log, std::optional<Step> wanted) {
  const std::vector<Step> kept = log.steps_of("state/step");
  const Step step = wanted.value_or(kept.back());
  if (std::ranges::binary_search(kept, step)) return step;
  throw Error("{}: keeps no state at step {}, only at {}; record.steps adds chosen ones",
              log.path().string(), step, fmt::join(kept, ", "));
}

}  // namespace

Value config_of(const RunLog& log) {
  return parse_toml(log.header().config, {fmt::format("the config in {}", log.path().string())});
}

BranchPoint::BranchPoint(const Path& log, std::optional<Step> step)
    : BranchPoint(RunLog(log), step) {}

BranchPoint::BranchPoint(const RunLog& log, std::optional<Step> step)
    : log_(canonical(log.path())), step_(stored_step(log, step)), parent_(config_of(log)) {}

Value BranchPoint::branch(Value config) const {
  config.erase("parent");
  config.set({"parent", "log"}, {log_.string()});
  config.set({"parent", "step"}, {step_});
  const Experiment child(config);

  const Step parent_step = std::max<Step>(0, std::min(step_, parent_.timeline().steps().end - 1));
  const std::vector<Declaration> before = parent_.parameters_at(parent_step);
  for (const Declaration& now : child.parameters_at(step_)) {
    if (!now.is_schedule || !now.value) continue;
    const auto old = std::ranges::find(before, now.key, &Declaration::key);
    StepRange span = child.timeline().span(now.key, step_);
    const bool is_same =
        old != before.end() && to_toml(old->value.value_or(Value{})) == to_toml(*now.value);
    const StepRange old_span = parent_.timeline().span(now.key, parent_step);
    const bool is_restarted_by_a_phase = span.begin == step_ && old_span.begin < step_;
    if (is_same && !is_restarted_by_a_phase) {
      span = old_span;
    } else {
      span.begin = step_;
    }
    config.set({"parent", "schedules", to_toml(now.key)}, {Value::List{{span.begin}, {span.end}}});
  }
  return config;
}

}  // namespace cortimap

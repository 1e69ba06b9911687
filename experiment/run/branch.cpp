#include "experiment/run/branch.hpp"

#include <algorithm>

#include "experiment/config/stored_config.hpp"
#include "experiment/run/state_layout.hpp"
#include "sim/config/toml.hpp"

namespace cortimap {
namespace {

/// A share of a longer run is a later step, which would undo a lesion that has been made already.
void pin_begun_phases(Value& config, const Experiment& parent, Step step) {
  const Timeline& timeline = parent.timeline();
  for (const Phase& phase : parent.settings().phases) {
    const Value* at = config.find({"phase", phase.name, "at"});
    const Step begin = phase.first_step(timeline.planned_steps());
    if (at == nullptr || begin > step) continue;
    // A parent that is itself a branch has had its share replaced by a step.
    const bool is_same = phase.at
                             ? phase.at == Conversion<double>::read(*at, Range::any())
                             : begin <= timeline.parent().step && !timeline.parent().log.empty();
    if (!is_same) continue;
    Value table = *config.find({"phase", phase.name});
    table.erase("at");
    table.set({"from_step"}, {begin});
    config.set({"phase", phase.name}, std::move(table));
  }
}

void pin_schedule(Value& config, const Key& key, StepRange span) {
  config.set({"parent", "schedules", to_toml(key)}, {Value::List{{span.begin}, {span.end}}});
}

}  // namespace

Value config_of(const RunLog& log) { return parse_stored_config(log.header().config, log.path()); }

Value config_in_force(const RunLog& log, Step step) {
  const Experiment whole(config_of(log));
  const Timeline& timeline = whole.timeline();
  const Step last = std::max(timeline.steps().begin, step - 1);
  Value config = timeline.config_at(config_of(log), last);
  for (const char* history : {"phase", "parent", "stop_at"}) config.erase(history);
  for (const Declaration& parameter : whole.parameters_at(last)) {
    if (parameter.is_schedule)
      pin_schedule(config, parameter.key, timeline.span(parameter.key, last));
  }
  return config;
}

std::unique_ptr<Model> stored_model(const RunLog& log, Step step, const Value& config) {
  Context context{log.header().seed};
  std::unique_ptr<Model> model = Experiment(config).build_model(0, context);
  model->set_step(step);
  const Arrays layout = layout_of(model->state());
  restore_from(log.path(), log.snapshot(step).state, layout, *model);
  return model;
}

BranchPoint::BranchPoint(const Path& log, std::optional<Step> step)
    : BranchPoint(RunLog(log), step) {}

BranchPoint::BranchPoint(const RunLog& log, std::optional<Step> step)
    : log_(canonical(log.path())), step_(log.state_step(step)), parent_(config_of(log)) {}

BranchPoint BranchPoint::for_config(const Value& config, const Path& log,
                                    std::optional<Step> step) {
  Settings().declare(Schema(config));
  return {log, step};
}

Value BranchPoint::branch(Value config) const {
  for (const char* of_the_parent : {"parent", "code"}) config.erase(of_the_parent);
  config.set({"parent", "log"}, {log_.string()});
  config.set({"parent", "step"}, {step_});
  pin_begun_phases(config, parent_, step_);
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
    pin_schedule(config, now.key, span);
  }
  return config;
}

}  // namespace cortimap

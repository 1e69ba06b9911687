#include "sim/learning/learning_schedules.hpp"

#include <algorithm>
#include <cmath>

#include "sim/config/schema.hpp"
#include "sim/learning/weighted_rates.hpp"

namespace cortimap {

void LearningSchedules::declare_rate(const Schema& schema) {
  rate.declare(schema, "rate", Range::zero_to_one(), "The learning rate of the winner.");
}

void LearningSchedules::declare(const Schema& schema) {
  declare_rate(schema);
  sigma.declare(schema, "sigma", Range::at_least(0),
                "The neighbourhood's width, in lattice spacings. At 0 only the winner learns.");
  const PerAxis<const char*> axes{"layer", "row", "column"};
  for (int axis = 0; axis < 3; ++axis) {
    axis_sigmas[axis] = Schedule::declare_optional(
        schema, fmt::format("{}_sigma", axes[axis]), Range::at_least(0),
        fmt::format("The neighbourhood's width from {0} to {0}, if not sigma.", axes[axis]));
  }
}

void LearningSchedules::limit_to_axes(const Schema& whole, const std::string& section, Index axes) {
  whole.applies_only(axes > 2, {section + ".layer_sigma"}, "lattice.shape",
                     "to a lattice with layers");
  whole.applies_only(axes > 1, {section + ".row_sigma"}, "lattice.shape", "to a lattice with rows");
}

StepRange common_steps(StepRange a, StepRange b) {
  const Step begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

LearningSchedules LearningSchedules::confined_to(StepRange stage) const {
  const auto confine = [&](Schedule& schedule) {
    const StepRange shared = common_steps(schedule.span, stage);
    schedule.span = shared.size() > 0 ? shared : stage;
  };
  LearningSchedules schedules = *this;
  confine(schedules.rate);
  confine(schedules.sigma);
  for (std::optional<Schedule>& own : schedules.axis_sigmas) {
    if (own) confine(*own);
  }
  return schedules;
}

LearningSchedules LearningSchedules::by_passes() const {
  const auto shorten = [](Schedule& schedule) {
    if (schedule.time_constant) return;
    if (--schedule.span.end <= schedule.span.begin) schedule.from = schedule.to;
  };
  LearningSchedules schedules = *this;
  shorten(schedules.sigma);
  for (std::optional<Schedule>& own : schedules.axis_sigmas) {
    if (own) shorten(*own);
  }
  return schedules;
}

Widths LearningSchedules::widths_at(Step step) const {
  const double common = sigma.at(step);
  Widths widths{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<Schedule>& own = axis_sigmas[axis];
    widths[axis] = static_cast<float>(own ? own->at(step) : common);
  }
  return widths;
}

void LearningSchedules::set(Block& block) const {
  set_unweighted(block);
  weigh_rates(block);
}

void LearningSchedules::set_unweighted(Block& block) const {
  block.rates.resize(block.size());
  block.widths.resize(block.size());
  // The rates serve as room for the widths until it is their turn.
  sigma.fill(block.first, block.rates);
  std::ranges::transform(block.rates, block.widths.begin(),
                         [](float width) { return Widths{width, width, width}; });
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<Schedule>& own = axis_sigmas[axis];
    if (!own) continue;
    own->fill(block.first, block.rates);
    for (Index t = 0; t < block.size(); ++t) block.widths[t][axis] = block.rates[t];
  }
  rate.fill(block.first, block.rates);
}

}  // namespace cortimap

#pragma once

#include <optional>

#include "sim/kernels/block.hpp"
#include "sim/learning/schedule.hpp"

namespace cortimap {

/// The steps that lie in both.
StepRange common_steps(StepRange a, StepRange b);

/// How fast, and how far from the winner, units learn at each step.
struct LearningSchedules {
  Schedule rate;
  Schedule sigma;
  PerAxis<std::optional<Schedule>> axis_sigmas{};

  void declare_rate(const Schema& schema);
  void declare(const Schema& schema);
  /// Notes which widths a lattice of so many axes lacks. `section` holds the keys of `declare`.
  static void limit_to_axes(const Schema& whole, const std::string& section, Index axes);

  /// For a stage that learns only during these steps: its schedules run over them.
  LearningSchedules confined_to(StepRange stage) const;

  /// For the batch rule: its first pass has a schedule's `from`, and its last or only one `to`.
  LearningSchedules by_passes() const;

  Widths widths_at(Step step) const;
  /// Gives each of the block's stimuli its rate and widths.
  void set(Block& block) const;
  /// The same, for a rule that applies the samples' weights to the rates itself.
  void set_unweighted(Block& block) const;
};

}  // namespace cortimap

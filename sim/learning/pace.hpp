#pragma once

#include <optional>

#include "sim/kernels/block.hpp"
#include "sim/learning/schedule.hpp"

namespace cortimap {

/// How fast, and how far from the winner, units learn at each step.
struct Pace {
  Schedule rate;
  Schedule sigma;
  PerAxis<std::optional<Schedule>> axis_sigmas{};

  void declare_rate(const Schema& schema);
  void declare(const Schema& schema);

  Widths widths_at(Step step) const;
  /// Gives each of the block's stimuli its rate and widths.
  void set(Block& block) const;
};

}  // namespace cortimap

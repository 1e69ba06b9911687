#include "experiment/slicer.hpp"

#include <algorithm>

#include "sim/core/parallel.hpp"
#include "sim/core/stopwatch.hpp"

namespace cortimap {

void Slicer::advance(Simulation& simulation, Step target) {
  constexpr double slice_seconds = 0.05;
  constexpr double patience = 25;  // trials take at most about this part of the time
  const int threads = thread_count();
  const Step trial_steps = std::max<Step>(1, slice_ / 8);
  const double expected =
      static_cast<double>(trial_steps) * seconds_per_step_ * (is_serial_ ? 1 : threads);
  const bool is_trial =
      threads > 1 && seconds_since_trial_ > patience * std::max(expected, last_trial_seconds_);

  const Step begin = simulation.step();
  const Step interval = simulation.model().settle_interval();
  const Step planned = divide_up(begin + (is_trial ? trial_steps : slice_), interval) * interval;
  const Stopwatch stopwatch;
  {
    const ThreadLimit limit(is_serial_ == is_trial ? threads : 1);
    simulation.advance_to(std::min(planned, target));
  }
  const double seconds = stopwatch.seconds();
  const double per_step = seconds / static_cast<double>(simulation.step() - begin);

  if (is_serial_ != is_trial) serial_seconds_per_step_ = per_step;
  if (is_trial) {
    const bool is_faster = per_step < 0.9 * seconds_per_step_;
    if (is_faster && is_serial_) slice_ = trial_steps;  // a short trial may have been lucky
    is_serial_ = is_serial_ != is_faster;
    seconds_since_trial_ = 0;
    last_trial_seconds_ = seconds;
    return;
  }
  seconds_per_step_ = per_step;
  seconds_since_trial_ += seconds;
  if (!is_serial_ && per_step > 1.5 * serial_seconds_per_step_) {
    is_serial_ = true;
    last_trial_seconds_ += seconds;
  }
  if (planned <= target && seconds < slice_seconds / 2) slice_ *= 2;
  if (seconds > 2 * slice_seconds) slice_ = std::max<Step>(1, slice_ / 2);
}

}  // namespace cortimap

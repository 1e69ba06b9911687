#pragma once

#include "experiment/simulation.hpp"

namespace cortimap {

/// Advances a simulation in slices of some 50 ms that end where a checkpoint can be taken. Threads
/// that meet at every step can be far slower than one when other jobs share the cores, so now and
/// then it tries the other way, and keeps the faster. Neither choice changes a result.
class Slicer {
 public:
  /// Goes no further than `target`.
  void advance(Simulation& simulation, Step target);

 private:
  Step slice_ = 1;
  bool is_serial_ = false;
  double seconds_per_step_ = 0;
  double serial_seconds_per_step_ = std::numeric_limits<double>::infinity();  ///< as last seen
  double seconds_since_trial_ = 0;
  double last_trial_seconds_ = 0;
};

}  // namespace cortimap

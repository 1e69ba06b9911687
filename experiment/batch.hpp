#pragma once

#include <functional>

#include "experiment/run.hpp"

namespace cortimap {

/// Both may be called from any thread.
struct BatchControl {
  std::function<void(Index done, Index total)> on_progress{};
  std::function<bool()> should_stop{};

  bool is_stopped() const { return should_stop && should_stop(); }
};

/// Hands many runs to the threads as they fall free. After a stop, no further run starts.
void run_batch(Index count, const BatchControl& control,
               const std::function<void(Index, const RunControl&)>& run_one);

}  // namespace cortimap

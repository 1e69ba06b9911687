#include "experiment/batch.hpp"

#include <atomic>

#include "sim/core/parallel.hpp"

namespace cortimap {

void run_batch(Index count, const BatchControl& control,
               const std::function<void(Index, const RunControl&)>& run_one) {
  const RunControl each{.should_stop = [&](Step) { return control.is_stopped(); }};
  std::atomic<Index> done = 0;
  if (control.on_progress) control.on_progress(0, count);
  parallel_for(count, [&](Index i) {
    if (control.is_stopped()) return;
    run_one(i, each);
    if (control.on_progress) control.on_progress(++done, count);
  });
}

}  // namespace cortimap

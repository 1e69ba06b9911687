#pragma once

#include <algorithm>

#include "sim/core/parallel.hpp"
#include "sim/kernels/denormals.hpp"

namespace cortimap {

/// Calls `work(first, count)` on runs of independent items, on all threads where that pays.
template <class Work>
void in_runs(Index items, Index weights_per_item, const Work& work) {
  // Work on fewer weights than this is over before another thread could help.
  constexpr Index weights_per_task = 1 << 18;
  if (items * weights_per_item < 2 * weights_per_task) return work(0, items);
  const Index run = divide_up(weights_per_task, weights_per_item);
  parallel_for(divide_up(items, run), [&](Index task) {
    const FlushDenormals flush;
    work(task * run, std::min(run, items - task * run));
  });
}

}  // namespace cortimap

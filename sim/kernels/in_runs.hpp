#pragma once

#include <algorithm>

#include "sim/core/parallel.hpp"
#include "sim/kernels/denormals.hpp"

namespace cortimap {

/// Work on fewer weights than this is over before another thread could help.
inline constexpr Index weights_per_task = 1 << 18;

/// Calls `work(first, count)` on runs of independent items, on all threads where that pays.
template <class Work>
void in_runs(Index items, Index weights_per_item, const Work& work) {
  if (items * weights_per_item < 2 * weights_per_task) return work(0, items);
  const Index run = divide_up(weights_per_task, weights_per_item);
  parallel_for(divide_up(items, run), [&](Index task) {
    const FlushDenormals flush;
    work(task * run, std::min(run, items - task * run));
  });
}

/// The same with one run for each thread, which is the same at every call, so that its weights stay
/// in that thread's cache. The work must not throw.
template <class Work>
void in_shares(Index items, Index weights_per_item, const Work& work) {
  const Index shares = std::min<Index>(items * weights_per_item / weights_per_task, thread_count());
  if (shares < 2) return work(0, items);
#pragma omp parallel for schedule(static, 1)
  for (Index i = 0; i < shares; ++i) {
    const FlushDenormals flush;
    work(i * items / shares, (i + 1) * items / shares - i * items / shares);
  }
}

}  // namespace cortimap

#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <optional>

#include <nanobind/nanobind.h>

#include "experiment/run/many_runs.hpp"

namespace cortimap::python {

/// What a piece of work shares with the Python thread that waits for it.
struct Watch {
  std::atomic<bool> is_interrupted = false;
  std::atomic<Index> done = 0;
  std::atomic<Index> total = 0;

  RunControl run_control();
  ManyRunsControl many_runs_control(std::shared_ptr<Ranks> ranks);
};

/// The number that the user gave, or else that of the calling thread, which threadpoolctl may
/// limit.
int team_size(std::optional<int> threads);

/// Does the work without the GIL, while this thread listens for Ctrl-C and calls
/// `progress(done, total)` unless that is None. If either raises, the work is asked to stop, and is
/// waited for.
///
/// It gets a new thread, whose OpenMP team ends with it: a team that outlived the call would hang
/// the child of a later fork.
void wait_for(const std::function<void(Watch&)>& work, std::optional<int> threads,
              const nanobind::object& progress = nanobind::none());

template <class Work>
auto result_of(const Work& work, std::optional<int> threads = {},
               const nanobind::object& progress = nanobind::none()) {
  std::promise<std::invoke_result_t<Work, Watch&>> result;
  wait_for([&](Watch& watch) { result.set_value(work(watch)); }, threads, progress);
  return result.get_future().get();
}

}  // namespace cortimap::python

#include "python/bindings/waiting.hpp"

#include <chrono>

#include "sim/config/user_code.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap::python {

RunControl Watch::run_control() {
  return {[this](Step step, StepRange steps) {
            total = steps.end;
            done = step;
          },
          [this](Step) { return is_interrupted.load(); }};
}

ManyRunsControl Watch::many_runs_control(std::shared_ptr<Ranks> ranks) {
  return {[this](Index finished, Index runs) {
            total = runs;
            done = finished;
          },
          [this] { return is_interrupted.load(); }, std::move(ranks)};
}

int team_size(std::optional<int> threads) {
  constexpr int most_threads = 1024;
  if (threads && (*threads < 1 || *threads > most_threads))
    throw Error("threads must be from 1 to {}, not {}", most_threads, *threads);
  return threads.value_or(thread_count());
}

void wait_for(const std::function<void(Watch&)>& work, std::optional<int> threads,
              const nanobind::object& progress) {
  const int team = team_size(threads);
  Watch watch;
  std::future<void> ending = std::async(std::launch::async, [&, code = UserCode::current()] {
    const UserCode::InUse in_use(code);
    set_thread_count(team);
    work(watch);
  });
  const auto has_ended = [&] {
    const nanobind::gil_scoped_release unlocked;
    return ending.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!has_ended()) {
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      if (!progress.is_none() && watch.total > 0) progress(watch.done.load(), watch.total.load());
    }
  } catch (const nanobind::python_error&) {
    watch.is_interrupted = true;
    const nanobind::gil_scoped_release unlocked;
    ending.wait();
    throw;
  }
  ending.get();
}

}  // namespace cortimap::python

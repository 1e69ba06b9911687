#include "sim/core/parallel.hpp"

#include <atomic>
#include <exception>

#include <omp.h>

namespace cortimap {

int thread_count() { return omp_in_parallel() ? 1 : omp_get_max_threads(); }

void set_thread_count(int threads) { omp_set_num_threads(threads); }

void parallel_for(Index count, const std::function<void(Index)>& task) {
  if (count <= 1 || thread_count() == 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  std::atomic<Index> first_failed = count;
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (Index i = 0; i < count; ++i) {
    if (i > first_failed) continue;
    try {
      task(i);
    } catch (...) {
#pragma omp critical
      if (i < first_failed) {
        first_failed = i;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cortimap

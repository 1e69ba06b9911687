#pragma once

#include <functional>
#include <stdexcept>

namespace cortimap {

/// Thrown out of work that was not worth finishing once a run was asked to stop.
struct Abandoned : std::runtime_error {
  Abandoned() : runtime_error("stopped") {}
};

/// While it lives, this thread's parallel loops throw Abandoned between tasks once `should_stop`
/// says so. So it may be set only around work that changes nothing before it ends.
class MayAbandon {
 public:
  explicit MayAbandon(std::function<bool()> should_stop) : should_stop_(std::move(should_stop)) {
    current = this;
  }
  ~MayAbandon() { current = nullptr; }
  MayAbandon(const MayAbandon&) = delete;
  MayAbandon& operator=(const MayAbandon&) = delete;

  static void check() {
    if (current != nullptr && current->should_stop_()) throw Abandoned();
  }

 private:
  static inline thread_local const MayAbandon* current = nullptr;
  std::function<bool()> should_stop_;
};

}  // namespace cortimap

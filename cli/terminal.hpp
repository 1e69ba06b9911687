#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "sim/core/stopwatch.hpp"
#include "sim/core/types.hpp"

namespace cortimap::cli {

/// Results go to stdout.
void print(std::string_view text);

/// From now on SIGINT and SIGTERM only ask for a stop; a second one ends the process.
void catch_interrupts();
void release_interrupts();
bool is_interrupted();

/// Progress and notes, on stderr. A terminal gets one line that is redrawn, and a file a line now
/// and then.
class Progress {
 public:
  explicit Progress(bool is_quiet) : is_quiet_(is_quiet) {}
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `what` is "step" or "run". Any thread may call it.
  void show(std::string_view what, Index done, Index total);
  void note(std::string_view text);
  void clear();

 private:
  bool is_quiet_;
  std::mutex mutex_;
  Stopwatch elapsed_;
  Index first_done_ = -1;
  double next_drawing_ = 0.2;  // seconds
  bool is_drawn_ = false;
};

}  // namespace cortimap::cli

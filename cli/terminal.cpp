#include "cli/terminal.hpp"

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <utility>

#include <unistd.h>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap::cli {
namespace {

std::atomic<bool> interrupted = false;
/// Until a run first asks, it is still loading, which may take long and has nothing to save.
std::atomic<bool> is_listening = false;

void on_interrupt(int signal) {
  if (!is_listening) {
    constexpr std::string_view message =
        "cortimap: stopped before any training; give the same command again\n";
    _exit(write(STDERR_FILENO, message.data(), message.size()) < 0 ? 128 + signal : 1);
  }
  interrupted = true;
  std::signal(signal, SIG_DFL);
}

std::string duration(double seconds) {
  const long whole = std::lround(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw RunError("the standard output cannot be written");
  }
}

void catch_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
}

void release_interrupts() {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
}

bool is_interrupted() {
  is_listening = true;
  return interrupted;
}

void Progress::show(std::string_view what, Index done, Index total) {
  const std::lock_guard lock(mutex_);
  if (first_done_ < 0) {
    first_done_ = done;
    elapsed_ = {};
  }
  const double seconds = elapsed_.seconds();
  if (is_quiet_ || seconds < next_drawing_ || done <= first_done_) return;
  const std::string line = fmt::format("{} {} of {} ({:.0f}%), {} left", what, with_commas(done),
                                       with_commas(total), std::floor(100 * share(done, total)),
                                       duration(seconds * share(total - done, done - first_done_)));
  is_drawn_ = isatty(STDERR_FILENO) != 0;
  std::fputs((is_drawn_ ? '\r' + line + "\033[K" : line + '\n').c_str(), stderr);
  next_drawing_ = is_drawn_ ? seconds + 0.1 : seconds + std::min(60.0, 1 + seconds);
}

void Progress::clear() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\033[K", stderr);
}

void Progress::note(std::string_view text) {
  clear();
  if (!is_quiet_) std::fputs(fmt::format("{}\n", text).c_str(), stderr);
}

}  // namespace cortimap::cli

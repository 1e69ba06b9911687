#include "cli/damage_guard.hpp"

#include <csignal>
#include <string_view>

#include <sys/time.h>
#include <unistd.h>

#include "sim/storage/decoding.hpp"

namespace cortimap::cli {
namespace {

using hdf5::Decoding;

[[noreturn]] void refuse(const char* file) {
  for (const std::string_view part :
       {"cortimap: ", file, ": is damaged: HDF5 cannot decode it\n"}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  _exit(2);
}

void on_crash(int signal) {
  if (const char* file = Decoding::file) refuse(file);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A tick goes to a thread that is computing, so one that waits for a slow disk gets none.
void on_tick(int /*signal*/) {
  constexpr int patience_seconds = 5;
  if (const char* file = Decoding::file; file != nullptr && ++Decoding::seconds > patience_seconds)
    refuse(file);
}

}  // namespace

void guard_against_damaged_files() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) std::signal(signal, on_crash);
  std::signal(SIGVTALRM, on_tick);
  const itimerval every_second{.it_interval = {.tv_sec = 1}, .it_value = {.tv_sec = 1}};
  setitimer(ITIMER_VIRTUAL, &every_second, nullptr);
}

}  // namespace cortimap::cli

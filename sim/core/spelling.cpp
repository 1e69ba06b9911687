#include "sim/core/spelling.hpp"

#include <algorithm>
#include <atomic>

namespace cortimap {
namespace {

std::atomic<Caller>& current_caller() {
  static std::atomic<Caller> caller = Caller::command_line;
  return caller;
}

std::string spelt_with_ending(std::string_view name, std::string_view ending_in_python) {
  std::string keyword(name);
  std::ranges::replace(keyword, '-', '_');
  return spelt(std::string("--").append(name), keyword.append(ending_in_python));
}

}  // namespace

void spell_options_for(Caller caller) { current_caller() = caller; }

std::string spelt(std::string_view on_command_line, std::string_view in_python) {
  return std::string(current_caller() == Caller::python ? in_python : on_command_line);
}

std::string spelt_option(std::string_view name) { return spelt_with_ending(name, "="); }
std::string spelt_flag(std::string_view name) { return spelt_with_ending(name, "=True"); }
std::string spelt_source(std::string_view name) { return spelt_with_ending(name, ":"); }

}  // namespace cortimap

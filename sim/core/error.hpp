#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace cortimap {

/// Bad input, which the user can fix. Says where, what was found and what would work.
struct Error : std::runtime_error {
  template <class... Facts>
  explicit Error(fmt::format_string<Facts...> message, Facts&&... facts)
      : runtime_error(fmt::format(message, std::forward<Facts>(facts)...)) {}
};

/// The input was fine but the work failed: the disk is full, or the weights diverged.
struct RunError : std::runtime_error {
  template <class... Facts>
  explicit RunError(fmt::format_string<Facts...> message, Facts&&... facts)
      : runtime_error(fmt::format(message, std::forward<Facts>(facts)...)) {}
};

/// A bug in cortimap.
struct InternalError : std::logic_error {
  using logic_error::logic_error;
};

}  // namespace cortimap

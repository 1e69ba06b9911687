#pragma once

#include <optional>
#include <string>

#include "sim/config/value.hpp"

/// What the command line and Python both make of what the user has asked for.
namespace cortimap {

/// A config as a run or a sweep starts from it, before the user's own changes: under a condition if
/// one is named, and with the seed of any parent run, so that its random stream goes on.
Value starting_config(Value config, const std::optional<std::string>& condition,
                      const std::optional<Path>& parent);

}  // namespace cortimap

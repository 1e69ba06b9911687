#pragma once

#include <optional>
#include <string>

#include "sim/core/array.hpp"
#include "sim/core/files.hpp"

namespace cortimap {

/// All that a run needs to go on from a step. It lives beside its log, as LOG.checkpoint.
struct Checkpoint {
  std::string config;  ///< of the run that wrote it
  Step step = 0;
  Arrays state;
};

void write_checkpoint(const Path& log, const Checkpoint& checkpoint);
std::optional<Checkpoint> read_checkpoint(const Path& log);
void remove_checkpoint(const Path& log);

}  // namespace cortimap

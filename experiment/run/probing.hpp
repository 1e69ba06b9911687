#pragma once

#include "models/model.hpp"
#include "sim/storage/memory_log.hpp"

namespace cortimap {

/// Runs a probe once, on a model at a step of the run that `header` describes. `name` is a kind of
/// probe or a [probe.NAME] table of that run's config, and `settings` are keys of the probe.
MemoryLog probe_model(const Model& model, const CopyModel& copy, const RunHeader& header,
                      const Path& log, Step step, const std::string& name, const Value& settings);

/// The same on a state that a log keeps. An assignment to one of the model's tables, such as
/// lesion.sheet=..., changes the model; the others are the probe's.
MemoryLog probe_log(const Path& log, std::optional<Step> step, const std::string& name,
                    const std::vector<std::string>& assignments);

}  // namespace cortimap

#pragma once

#include <optional>

#include "experiment/config/experiment.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {

/// The config that a log's run was made from.
Value config_of(const RunLog& log);

/// That config as it was in force up to a step, with no phases and no parent.
Value config_in_force(const RunLog& log, Step step);

/// The model of a config with no phases, in a state that the log keeps.
std::unique_ptr<Model> stored_model(const RunLog& log, Step step, const Value& config);

/// A stored state that further runs go on from.
class BranchPoint {
 public:
  /// With no step, the last state that the log keeps.
  BranchPoint(const Path& log, std::optional<Step> step);
  /// Reads the branch's config first, so that the parent may use the code which that names.
  static BranchPoint for_config(const Value& config, const Path& log, std::optional<Step> step);

  /// Adds the [parent] table. A schedule that is the same as the parent's keeps its steps, and so
  /// goes on or holds its last value. One that differs starts at the branch. A phase that the
  /// parent has begun keeps its step.
  Value branch(Value config) const;

 private:
  BranchPoint(const RunLog& log, std::optional<Step> step);

  Path log_;
  Step step_;
  Experiment parent_;
};

}  // namespace cortimap

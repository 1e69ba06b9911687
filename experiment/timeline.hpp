#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/config/schema.hpp"
#include "sim/storage/run_header.hpp"

namespace cortimap {

/// A [phase.NAME] table: parameters that change part-way through a run.
struct Phase {
  std::string name;
  std::optional<Step> from_step;
  std::optional<double> at;
  std::optional<Step> duration;
  Value set;

  void declare(const Schema& schema);
  /// In a run of `end` steps.
  Step first_step(Step end) const;
};

/// The [parent] table, which --from writes.
struct Parent {
  Path log;
  Step step = 0;
  Value schedules;  ///< dotted key -> [begin, end]

  void declare(const Schema& schema);
};

/// Which values are in force at each step of a run.
class Timeline {
 public:
  Timeline() = default;
  Timeline(const std::vector<Phase>& phases, Parent parent, Step end);

  /// From 0, or from the step of a branch, to the end.
  StepRange steps() const { return {parent_.step, end_}; }
  const Parent& parent() const { return parent_; }
  std::vector<PhaseMark> marks() const;
  /// The steps inside the run at which a phase begins or ends, rising.
  std::vector<Step> boundaries() const;

  /// The config with the phases that are in force at this step applied, the latest last.
  Value config_at(Value config, Step step) const;
  /// The config as this phase leaves it, even if the phase has no steps.
  Value config_in(Value config, const Phase& phase) const;
  /// A schedule runs from the phase that sets it to the next that sets that key, or to the end.
  StepRange span(const Key& schedule, Step step) const;

 private:
  struct Change {
    PhaseMark mark;
    Value set;
    std::vector<Key> keys;

    bool sets(const Key& key) const;
  };

  /// Null where the config's own value is in force.
  const Change* setter(const Key& key, Step step) const;

  std::vector<Change> changes_;
  Parent parent_;
  Step end_ = 0;
};

}  // namespace cortimap

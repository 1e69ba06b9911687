#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "experiment/experiment.hpp"
#include "sim/storage/checkpoint.hpp"

namespace cortimap {

/// A model on its way through an experiment's phases. It knows nothing of logs.
class Simulation {
 public:
  /// Builds the model of every phase, so that no mistake in the config waits to stop a long run.
  /// The experiment must outlive it.
  explicit Simulation(const Experiment& experiment);

  Step step() const { return step_; }
  const Model& model() const { return *model_; }
  const std::vector<InputFile>& files_read() const { return context_.files_read; }

  void advance_to(Step step);
  /// Whether the next step begins by building the model of a new phase.
  bool is_about_to_switch() const;

  /// If it takes the state, it throws a RunError where the weights have diverged.
  /// Call it at the experiment's baseline step, among others, for later measures of change.
  Snapshot observe(bool needs_state = true);

  /// Goes to a checkpoint's step. `baseline` is the maps of the baseline step, if that is past.
  void restore(const Checkpoint& checkpoint, std::optional<Arrays> baseline);

 private:
  void check_phases();
  void take_parent_state();
  void build_model(Step step);

  const Experiment* experiment_;
  Context context_;
  std::vector<Step> boundaries_;
  Step step_;
  Step model_step_;  ///< the model's parameters are those in force at this step
  std::unique_ptr<Model> model_;
  std::optional<Arrays> baseline_;
};

}  // namespace cortimap

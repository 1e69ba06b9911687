#include "experiment/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "experiment/state_layout.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

bool is_finite(const Array& array) {
  const auto* weights = std::get_if<std::vector<float>>(&array.values);
  constexpr float largest = 1e18F;  // beyond it, a squared distance overflows
  return weights == nullptr ||
         std::ranges::all_of(*weights, [](float w) { return std::abs(w) < largest; });
}

}  // namespace

Simulation::Simulation(const Experiment& experiment)
    : experiment_(&experiment),
      context_(experiment.new_context()),
      boundaries_(experiment.timeline().boundaries()),
      step_(experiment.timeline().steps().begin),
      model_step_(step_),
      model_(experiment.build_model(step_, context_)) {
  check_phases();
  if (!experiment.timeline().parent().log.empty()) take_parent_state();
}

void Simulation::check_phases() {
  if (boundaries_.empty()) return;
  const Arrays state = layout_of(model_->state());
  const Snapshot first = model_->observe({step_});
  for (const Step boundary : boundaries_) {
    build_model(boundary);
    const Snapshot snapshot = model_->observe({boundary});
    std::string problem = difference(state, model_->state()) +
                          difference(first.maps, snapshot.maps) +
                          difference(first.final, snapshot.final);
    if (problem.empty() && names_of(snapshot.measures) != names_of(first.measures))
      problem = "the measures differ";
    if (!problem.empty()) {
      throw Error("the phase at step {} changes the shape of what is recorded: {}", boundary,
                  problem);
    }
  }
  build_model(step_);
}

void Simulation::take_parent_state() {
  const Path& path = experiment_->timeline().parent().log;
  const Arrays layout = layout_of(model_->state());
  const auto state = context_.load<Arrays>(path, std::to_string(step_), [&] {
    Arrays stored = RunLog(path).snapshot(step_).state;
    if (stored.empty()) throw Error("{}: keeps no state at step {}", path.string(), step_);
    return stored;
  });
  restore_from(path, *state, layout, *model_);
}

void Simulation::build_model(Step step) {
  model_.reset();  // two large models at once might not fit
  model_ = experiment_->build_model(step, context_);
  model_step_ = step;
}

bool Simulation::is_about_to_switch() const {
  return model_step_ < step_ && std::ranges::binary_search(boundaries_, step_);
}

void Simulation::advance_to(Step step) {
  while (step_ < step) {
    // The switch waits until now, so that the snapshot at a boundary shows the phase that ended.
    if (is_about_to_switch()) {
      const Arrays state = model_->state();
      build_model(step_);
      model_->restore(state);
    }
    const auto next = std::ranges::upper_bound(boundaries_, step_);
    const Step end = next == boundaries_.end() ? step : std::min(step, *next);
    model_->advance({step_, end});
    step_ = end;
  }
}

Snapshot Simulation::observe(bool needs_state) {
  Arrays state = needs_state ? model_->state() : Arrays{};
  if (!std::ranges::all_of(state, is_finite)) {
    throw RunError(
        "the weights had diverged by step {}; lower the learning rate, or use a neighbourhood "
        "and a rule that never push weights away",
        step_);
  }
  const Timeline& timeline = experiment_->timeline();
  Snapshot snapshot =
      model_->observe({step_, step_ == timeline.steps().end, baseline_ ? &*baseline_ : nullptr});
  snapshot.step = step_;
  snapshot.state = std::move(state);
  if (step_ == experiment_->settings().record.baseline_step(timeline)) baseline_ = snapshot.maps;
  return snapshot;
}

void Simulation::restore(const Checkpoint& checkpoint, std::optional<Arrays> baseline) {
  const Step step = checkpoint.step();
  if (step - 1 > model_step_) build_model(step - 1);
  const Arrays layout = layout_of(model_->exact_state());
  restore_from(checkpoint.path(), checkpoint.state(), layout, *model_);
  step_ = step;
  baseline_ = std::move(baseline);
}

}  // namespace cortimap

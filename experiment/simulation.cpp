#include "experiment/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

std::string layout_of(const Array& array) {
  std::vector<std::string> sizes;
  for (const Dimension& dimension : array.dimensions)
    sizes.push_back(fmt::format("{} {}", dimension.name, dimension.size));
  return fmt::format("'{}' ({})", array.name, join(sizes, ", "));
}

/// Empty if the arrays could stand in for the expected ones.
std::string difference(const Arrays& expected, const Arrays& arrays) {
  for (const Array& wanted : expected) {
    const Array* found = find_array(arrays, wanted.name);
    if (found == nullptr) return fmt::format("{} is missing", layout_of(wanted));
    if (layout_of(*found) != layout_of(wanted) || found->values.index() != wanted.values.index()) {
      return fmt::format("{} does not fit {}", layout_of(*found), layout_of(wanted));
    }
    if (found->dimensions != wanted.dimensions)
      return fmt::format("the features of '{}' have other names", wanted.name);
  }
  return arrays.size() == expected.size() ? "" : "there are further arrays";
}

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
  const Arrays state = model_->state();
  const Snapshot first = model_->observe({step_});
  for (const Step boundary : boundaries_) {
    const std::unique_ptr<Model> later = experiment_->build_model(boundary, context_);
    const Snapshot snapshot = later->observe({boundary});
    std::string problem = difference(state, later->state()) + difference(first.maps, snapshot.maps);
    if (problem.empty() && names_of(snapshot.measures) != names_of(first.measures))
      problem = "the measures differ";
    if (!problem.empty()) {
      throw Error("the phase at step {} changes the shape of what is recorded: {}", boundary,
                  problem);
    }
  }
}

void Simulation::take_parent_state() {
  const Path& path = experiment_->timeline().parent().log;
  const auto state = context_.load<Arrays>(path, std::to_string(step_), [&] {
    Arrays stored = RunLog(path).snapshot(step_).state;
    if (stored.empty()) throw Error("{}: keeps no state at step {}", path.string(), step_);
    return stored;
  });
  if (const std::string problem = difference(model_->state(), *state); !problem.empty()) {
    throw Error("{}: its state does not suit this config: {}", path.string(), problem);
  }
  model_->restore(*state);
}

void Simulation::switch_model(Step step, const Arrays& state) {
  model_.reset();  // two large models at once might not fit
  model_ = experiment_->build_model(step, context_);
  model_->restore(state);
  model_step_ = step;
}

void Simulation::advance_to(Step step) {
  while (step_ < step) {
    // The switch waits until now, so that the snapshot at a boundary shows the phase that ended.
    if (model_step_ < step_ && std::ranges::binary_search(boundaries_, step_))
      switch_model(step_, model_->state());
    const auto next = std::ranges::upper_bound(boundaries_, step_);
    const Step end = next == boundaries_.end() ? step : std::min(step, *next);
    model_->advance({step_, end});
    step_ = end;
  }
}

Snapshot Simulation::observe() {
  Arrays state = model_->state();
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

void Simulation::restore(Step step, const Arrays& exact_state, std::optional<Arrays> baseline) {
  if (const std::string problem = difference(model_->exact_state(), exact_state);
      !problem.empty()) {
    throw Error("the checkpoint does not suit its log: {}", problem);
  }
  switch_model(std::max(step_, step - 1), exact_state);
  step_ = step;
  baseline_ = std::move(baseline);
}

}  // namespace cortimap

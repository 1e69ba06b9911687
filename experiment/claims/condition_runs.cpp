#include "experiment/claims/condition_runs.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measures/statistics.hpp"
#include "experiment/simulation.hpp"

namespace cortimap {

ConditionRuns::ConditionRuns(Value config, std::shared_ptr<InputFiles> files, Path log)
    : config_(std::move(config)),
      files_(std::move(files)),
      log_(std::move(log)),
      experiment_(config_, files_),
      steps_{experiment_.settings().record.baseline_step(experiment_.timeline())} {}

Path ConditionRuns::absent_input() const {
  for (const Declaration& parameter : experiment_.parameters_at(0)) {
    if (parameter.allowed != Conversion<Path>::allowed(Range::any()) || !parameter.value) continue;
    Path path = *parameter.value->as<std::string>();
    if (!path.empty() && !exists(DatasetPath(path).file)) return path;
  }
  return {};
}

std::vector<Step> ConditionRuns::steps_for(const Reading& reading) const {
  const StepRange run = experiment_.timeline().steps();
  const auto step_at = [&](double share) {
    return std::max<Step>(run.begin, std::llround(share * static_cast<double>(run.end)));
  };
  const Step first = step_at(reading.at.front());
  const Step last = step_at(reading.at.back());
  std::vector<Step> steps = experiment_.settings().record.snapshot_steps(experiment_.timeline());
  std::erase_if(steps, [&](Step step) { return step < first || step >= last; });
  steps.push_back(last);
  return steps;
}

void ConditionRuns::require(const Reading& reading, Index seeds, const Location& where) {
  if (measure_names_.empty()) measure_names_ = names_of(Simulation(experiment_).observe().measures);
  if (std::ranges::count(measure_names_, reading.measure) == 0) {
    throw ConfigError(where, "there is no measure '{}'{}", reading.measure,
                      suggestion(reading.measure, measure_names_));
  }
  for (const Step step : steps_for(reading)) steps_.insert(step);
  results_.resize(std::max(seeds, this->seeds()));
}

void ConditionRuns::run_seed(Index index, const RunControl& control) {
  Result& result = results_[index];
  Value config = config_;
  config.set({"seed"}, {experiment_.settings().seed + index});
  try {
    if (index == 0) {
      constexpr std::int64_t snapshots_for_curves = 20;
      config.set({"record", "steps"},
                 Conversion<std::vector<Step>>::write({steps_.begin(), steps_.end()}));
      config.set(
          {"record", "snapshots"},
          {std::min<std::int64_t>(experiment_.settings().record.snapshots, snapshots_for_curves)});
      config.set({"record", "state"}, {std::string("last")});
      if (!run(Experiment(config, files_), log_, false, control).is_complete) return;
      const RunLog log(log_);
      for (const Step step : steps_) result.snapshots[step].measures = log.measures(step);
      return;
    }
    const Experiment experiment(config, files_);
    Simulation simulation(experiment);
    for (const Step step : steps_) {
      simulation.advance_to(step);
      result.snapshots[step].measures = simulation.observe().measures;
    }
  } catch (const RunError& failure) {
    result.failure =
        fmt::format("seed {} failed: {}", experiment_.settings().seed + index, failure.what());
  }
}

std::string ConditionRuns::failure() const {
  const auto failed =
      std::ranges::find_if(results_, [](const Result& result) { return !result.failure.empty(); });
  return failed == results_.end() ? "" : failed->failure;
}

std::vector<double> ConditionRuns::values(const Reading& reading, Index seeds) const {
  const std::vector<Step> steps = steps_for(reading);
  std::vector<double> by_seed;
  for (const Result& result : std::span(results_).first(seeds)) {
    std::vector<double> by_step(steps.size());
    std::ranges::transform(steps, by_step.begin(), [&](Step step) {
      return result.snapshots.at(step).measure(reading.measure);
    });
    by_seed.push_back(mean(by_step));
  }
  return by_seed;
}

}  // namespace cortimap

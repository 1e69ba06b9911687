#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace cortimap {

/// A map of a data file, with whatever the user has left open chosen from the data.
struct TrainingPlan {
  Value config;
  std::shared_ptr<InputFiles> files;  ///< holds the data, which have been read once
  std::string account;                ///< what was chosen, a line for each thing

  /// `given` is a config of the som model with at least stimulus.path.
  TrainingPlan(Value given, std::shared_ptr<InputFiles> inputs);
};

}  // namespace cortimap

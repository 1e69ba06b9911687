#pragma once

#include <optional>

#include "experiment/batch.hpp"
#include "experiment/branch.hpp"
#include "experiment/sweep/results.hpp"

namespace cortimap {

struct SweepRequest {
  Value config;
  std::vector<std::string> variations;  ///< each KEY=V1,V2,...
  Index seeds = 1;                      ///< from the config's own
  std::optional<BranchPoint> parent;
  Path folder;
  bool replace = false;  ///< run everything afresh, whatever the folder holds
};

/// Runs the grid in parallel and writes summary.csv. Finished runs in the folder are kept,
/// unfinished ones are resumed, and a run that fails does not stop the others.
SweepResults sweep(const SweepRequest& request, const BatchControl& control = {});

}  // namespace cortimap

#pragma once

#include "experiment/report/plot.hpp"
#include "experiment/sweep/results.hpp"

namespace cortimap {

/// Each measure against the first varied key, and the final maps side by side.
void write_sweep_report(const SweepResults& results, const Path& output);

/// `request.figure` is a measure, for its chart; a figure, for the first finished seed of each
/// condition; or empty, for the charts of all measures. `request.logs` is not used.
std::string plotted_sweep(const SweepResults& results, const PlotRequest& request);
drawing::Scene sweep_scene(const SweepResults& results, const PlotRequest& request);

}  // namespace cortimap

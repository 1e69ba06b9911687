#pragma once

#include "analysis/figures/chart.hpp"
#include "analysis/figures/heat_map.hpp"
#include "experiment/sweep/results.hpp"

namespace cortimap {

/// The same, with the measures of this step in place of the last. Throws if a run has none.
SweepResults at_step(SweepResults results, Step step);

/// Against the first varied key, with a line for each combination of the others.
Chart chart_of(const SweepResults& results, const Measure& measure);
/// Against the step, with a line for each condition.
Chart chart_over_time(const SweepResults& results, const Measure& measure);
/// The mean over seeds, with the first key across and the second upward. `look` has the colours,
/// and may have their range.
HeatMap heat_map_of(const SweepResults& results, const Measure& measure, const Figure& look);

}  // namespace cortimap

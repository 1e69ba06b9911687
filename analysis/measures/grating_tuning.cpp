#include "analysis/measures/grating_tuning.hpp"

#include <algorithm>

#include "analysis/measures/orientation_map.hpp"
#include "analysis/measures/physiology/tuning_curve.hpp"
#include "analysis/measures/statistics.hpp"

namespace cortimap {

GratingTuning::GratingTuning(const Matrix& responses, Index phases)
    : by_orientation(responses.rows / phases, responses.columns),
      by_phase(phases, responses.columns),
      modulation(responses.columns, undefined) {
  for (Index unit = 0; unit < responses.columns; ++unit) {
    std::vector<double> sums(by_orientation.rows);
    for (Index i = 0; i < responses.rows; ++i) {
      sums[i / phases] += responses(i, unit);
      float& peak = by_orientation(i / phases, unit);
      peak = std::max(peak, responses(i, unit));
    }
    const Index best = std::ranges::max_element(sums) - sums.begin();
    for (Index p = 0; p < phases; ++p) by_phase(p, unit) = responses(best * phases + p, unit);
    modulation[unit] = modulation_ratio(by_phase.column(unit));
  }
  orientation = orientation_field(by_orientation);

  std::vector<double> selectivities;
  std::vector<double> modulations;
  for (Index unit = 0; unit < responses.columns; ++unit) {
    if (std::isnan(modulation[unit])) continue;
    selectivities.push_back(std::abs(orientation[unit]));
    modulations.push_back(modulation[unit]);
  }
  median_selectivity = median(selectivities);
  median_modulation = median(modulations);
}

}  // namespace cortimap

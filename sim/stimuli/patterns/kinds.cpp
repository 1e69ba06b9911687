#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {

std::vector<Kind<Pattern>>& pattern_kinds() {
  static std::vector kinds{
      blobs_pattern(),       gratings_pattern(),        discs_pattern(),       noise_pattern(),
      dots_pattern(),        images_pattern(),          bars_pattern(),        rings_pattern(),
      gabors_pattern(),      centre_surround_pattern(), stereograms_pattern(), film_pattern(),
      dead_leaves_pattern(), waves_pattern(),           whiskers_pattern(),
  };
  return kinds;
}

}  // namespace cortimap

#pragma once

#include "sim/stimuli/patterns/pattern.hpp"

/// The patterns that ship.
namespace cortimap {

Kind<Pattern> bars_pattern();
Kind<Pattern> blobs_pattern();
Kind<Pattern> centre_surround_pattern();
Kind<Pattern> dead_leaves_pattern();
Kind<Pattern> discs_pattern();
Kind<Pattern> dots_pattern();
Kind<Pattern> film_pattern();
Kind<Pattern> gabors_pattern();
Kind<Pattern> gratings_pattern();
Kind<Pattern> images_pattern();
Kind<Pattern> noise_pattern();
Kind<Pattern> rings_pattern();
Kind<Pattern> stereograms_pattern();
Kind<Pattern> waves_pattern();
Kind<Pattern> whiskers_pattern();

}  // namespace cortimap

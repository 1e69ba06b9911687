#pragma once

#include <vector>

#include "analysis/figures/figure.hpp"

namespace cortimap {

/// The figures of what `observe_cortical_map` records for an orientation map.
std::vector<Figure> cortical_map_figures(bool has_ocularity);
/// Those of them that need the ocularity alone.
std::vector<Figure> ocularity_figures();
/// Gives a sheet of a map's power spectrum the axes and the scale that all of those have.
Figure as_spectrum(Figure figure);

}  // namespace cortimap

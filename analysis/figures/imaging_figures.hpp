#pragma once

#include "analysis/figures/figure.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// The figures of `analyze` that these maps allow, the result first and then its stages.
std::vector<Figure> figures_of_measured(const Arrays& maps);

}  // namespace cortimap

#pragma once

#include "analysis/figures/figure.hpp"
#include "sim/core/array.hpp"
#include "sim/network/wiring.hpp"

namespace cortimap {

Figure wiring_figure();
/// The inputs of a log from which that figure is drawn.
Arrays wiring_arrays(const Wiring& wiring);

}  // namespace cortimap

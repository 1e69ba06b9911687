#pragma once

#include "models/probes/pattern_sweep.hpp"
#include "sim/network/wiring.hpp"

namespace cortimap {

/// Of the units of every sheet that responds, and of the source of every weight that learns.
/// `probed` is the window whose fields are sampled.
Arrays network_coordinates(const Wiring& wiring, const ProbedSheet& probed);

}  // namespace cortimap

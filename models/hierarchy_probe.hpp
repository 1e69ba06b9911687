#pragma once

#include <vector>

#include "models/hierarchy_stimulus.hpp"
#include "models/model.hpp"

/// The measures and figures of the hierarchy, from its responses to probes and test images.
namespace cortimap::hierarchy_probe {

inline constexpr Index orientations = 16;
inline constexpr Index phases = 16;

/// Each is (orientation, phase) x unit. `read` is the stage that feeds the read-out.
void observe_cells(const Lattice& simple_lattice, const Matrix& simple, const Matrix& complex,
                   const Matrix& read, Snapshot& snapshot);
/// `is_right` has an entry for each of the stimulus's test images.
void observe_answers(const HierarchyStimulus& stimulus, const std::vector<bool>& is_right,
                     Snapshot& snapshot);

Arrays inputs();
std::vector<Figure> figures();

}  // namespace cortimap::hierarchy_probe

#pragma once

#include "experiment/own_data/trained_map.hpp"

namespace cortimap {

/// For each scaled row, the best unit with each of the map's labels, in the order of their names.
/// There is none for a label that only silenced units have, or no unit at all.
Winners best_of_each_class(const TrainedMap& map, const Matrix& rows);

}  // namespace cortimap

#pragma once

#include <optional>

#include "experiment/trained_map.hpp"

namespace cortimap {

/// Writes a .cod, .wts, .umx, .csv or .npy, as the extension says. `clusters` adds a column to a
/// CSV.
void export_map(const RunLog& log, const Path& output, std::optional<Index> clusters);

}  // namespace cortimap

#pragma once

#include "sim/stimuli/table.hpp"

namespace cortimap::formats {

/// ESOM's .lrn (data), .wts (a map), .cls (classes), .bm and .umx, whose header lines start with
/// "%".
bool is_esom(const Path& path);
Table read_esom(const Path& path, const ColumnChoice& choice);
StoredMap read_esom_map(const Path& path);

}  // namespace cortimap::formats

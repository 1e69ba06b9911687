#pragma once

#include "sim/stimuli/table.hpp"

namespace cortimap::formats {

/// FILE:/DATASET, whose first axis counts the samples.
Table read_hdf5_table(const Path& path, const ColumnChoice& choice);

}  // namespace cortimap::formats

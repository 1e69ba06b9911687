#pragma once

#include "sim/stimuli/formats/array_file.hpp"

namespace cortimap::formats {

bool is_hdf5(const Path& path);
/// FILE:/DATASET, whose first axis counts the samples.
ArrayFile open_hdf5_table(const Path& path);
Table read_hdf5_table(const Path& path, const ColumnChoice& choice);

}  // namespace cortimap::formats

#pragma once

#include "sim/stimuli/formats/array_file.hpp"

namespace cortimap::formats {

/// NumPy's arrays of real numbers. The first axis counts the samples; the others are flattened.
bool is_npy(const Path& path);
Table read_npy(const Path& path, const ColumnChoice& choice);
ArrayFile open_npy(const Path& path);
StoredMap read_npy_map(const Path& path);
/// In its own shape: the real part, and of a complex array the imaginary part too.
Arrays read_npy_parts(const Path& path);

}  // namespace cortimap::formats

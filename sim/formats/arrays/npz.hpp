#pragma once

#include "sim/formats/arrays/binary_array.hpp"

namespace cortimap::formats {

bool is_npz(const Path& path);
/// FILE.npz:/NAME, or the only array of a NumPy archive.
OpenArray open_npz(const DatasetPath& source);

}  // namespace cortimap::formats

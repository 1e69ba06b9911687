#pragma once

#include "sim/stimuli/table.hpp"

namespace cortimap::formats {

bool is_hdf5(const Path& path);
/// The last weights of a run log.
StoredMap read_logged_map(const Path& path);

}  // namespace cortimap::formats

#pragma once

namespace cortimap::cli {

/// From here on, a crash or an endless loop while HDF5 decodes a file ends the program as bad input
/// does, with the file's name. Any other crash stays one.
void guard_against_damaged_files();

}  // namespace cortimap::cli

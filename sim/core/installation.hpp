#pragma once

#include "sim/core/files.hpp"

namespace cortimap {

/// The file of this library.
Path library_path();

/// The folder of the files that come with cortimap. It lies at a fixed path from the library,
/// wherever that is.
Path shipped_folder();

}  // namespace cortimap

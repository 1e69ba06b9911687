#pragma once

#include "sim/formats/arrays/binary_array.hpp"

namespace cortimap::formats {

bool is_tiff(const Path& path);
/// The stored values as (frame, row, column), where a frame is a page or a separate plane of one.
/// Interleaved samples make a last axis. One frame at a time is in memory.
OpenArray open_tiff(const Path& path);

}  // namespace cortimap::formats

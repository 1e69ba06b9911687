#pragma once

#include "sim/core/files.hpp"
#include "sim/core/matrix.hpp"

namespace cortimap {

enum class ImageChannel { grey, red, green, blue };

bool is_image(const Path& path);
bool is_named_as_image(const Path& path);
/// A PNG, JPEG or PGM file as levels from 0 to 1, upright and on a white ground.
Matrix read_image(const Path& path, ImageChannel channel = ImageChannel::grey);

/// Each new pixel is the mean of the old ones under it.
Matrix resampled(const Matrix& image, Index rows, Index columns);

}  // namespace cortimap

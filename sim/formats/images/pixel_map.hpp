#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/core/array.hpp"
#include "sim/core/files.hpp"
#include "sim/core/matrix.hpp"
#include "sim/formats/arrays/binary_array.hpp"

namespace cortimap {

/// A real or complex number for each row and column of a picture; NaN where it is masked.
struct PixelMap {
  Matrix real;
  std::vector<float> imaginary{};  ///< empty for real numbers
  std::string units{};             ///< where the file states them
};

/// Reads a NumPy array, a TIFF image, an HDF5 dataset, a MATLAB variable or delimited text, of at
/// least 2 x 2 pixels. Of a run log's array it reads the snapshot at `step`, or else the last.
PixelMap read_pixel_map(const DatasetPath& source, std::optional<Step> step = {});

/// From the real part, and the imaginary part if there is one. `name` stands for them in errors.
PixelMap pixel_map_of(const Arrays& parts, const std::string& name);

/// The array in any of those files but text, if it has more axes than a map, to be read in pieces.
/// Axes of length 1 are left out.
std::optional<formats::OpenArray> open_stack(const DatasetPath& source);
/// The same, of the real and any imaginary part in memory.
std::optional<formats::OpenArray> open_stack(std::shared_ptr<const Arrays> parts,
                                             const std::string& name);

/// Whether this names a whole run log.
bool is_run_log(const DatasetPath& source);

}  // namespace cortimap

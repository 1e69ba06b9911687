#pragma once

#include "analysis/measures/field.hpp"
#include "experiment/imaging/map_files.hpp"

namespace cortimap {

/// The pixels to keep: the bright ones of a picture, those of an array that are not 0, or those
/// whose centres lie within a polygon of two columns, x and y.
std::vector<bool> read_mask(const MapFiles& files, const std::string& source,
                            const PixelGrid& grid);

}  // namespace cortimap

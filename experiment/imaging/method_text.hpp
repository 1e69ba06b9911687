#pragma once

#include "analysis/measures/imaging/cells.hpp"
#include "experiment/imaging/map_files.hpp"

/// What was done, in sentences for the methods of a paper.
namespace cortimap {

std::string direct_method();
std::string field_sign_method();
// These two lead into the third.
std::string stack_method(const MapFiles& files);
std::string cells_method(const MapOfCells& map);
std::string imaging_method(const ImagedMap& imaged, const ImagingResult& result,
                           const Snapshot& snapshot);

}  // namespace cortimap

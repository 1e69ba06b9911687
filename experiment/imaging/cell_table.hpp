#pragma once

#include "analysis/measures/imaging/cells.hpp"
#include "experiment/imaging/map_files.hpp"

namespace cortimap {

/// From the columns for x, y and the preferred orientation: by their names, or the only three.
/// `unit_mm` is the unit of the places, if their names do not give it.
Cells read_cells(const MapFiles& files, std::optional<double> unit_mm,
                 std::vector<std::string>& assumptions);

}  // namespace cortimap

#pragma once

#include <string>
#include <vector>

#include "sim/lattice/sheet_geometry.hpp"
#include "sim/stimuli/stimulus.hpp"

// Coordinates are inputs under "coordinates/". Each belongs to every array that has all its
// dimensions. x runs to the right and y upward, as patterns are painted and figures are drawn.

namespace cortimap {

/// Some of the rows of a sheet, and some of its columns.
using SheetPlaces = PerAxis<std::vector<Index>>;

/// NAME_y and NAME_x, from the distances down and to the right of the origin.
Arrays plane_coordinates(const std::string& name, Dimensions rows, std::vector<double> down,
                         Dimensions columns, std::vector<double> right, const std::string& of_what,
                         const std::string& units = "1");

/// Of the lattice's dimensions, with this prefix. The first unit is at the origin.
Arrays lattice_coordinates(const Lattice& lattice, const std::string& prefix = "");
/// Of the dimensions PREFIXrow and PREFIXcolumn, which have these rows and columns of the sheet.
Arrays sheet_coordinates(const SheetGeometry& sheet, const std::string& prefix,
                         const SheetPlaces& places);
/// Of a picture that is centred on the origin, with so many pixels per unit of length.
Arrays picture_coordinates(const std::string& name, const Dimension& rows, const Dimension& columns,
                           double density);
/// None, unless the receptors make a picture.
Arrays receptor_coordinates(const InputSpace& space);
/// Those of `inputs` that place the receptors, again for arrays that list them as features.
Arrays feature_coordinates(const Arrays& inputs, const InputSpace& space);

/// From the middle of a picture, along an axis of `size` pixels.
inline double pixel_position(Index index, Index size, double density) {
  return share(2 * index + 1 - size, 2) / density;
}
/// Those of a window in the middle of the sheet.
SheetPlaces central_places(const SheetGeometry& sheet, const Lattice& window);
Arrays operator+(Arrays first, Arrays second);

}  // namespace cortimap

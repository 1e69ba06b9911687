#pragma once

#include "analysis/measures/imaging/imaged_map.hpp"
#include "analysis/measures/imaging/places.hpp"

namespace cortimap {

struct Cells {
  static constexpr Index fewest = 20;

  std::vector<Place> places;
  std::vector<double> preferences;  ///< of orientation, in radians
  std::optional<double> unit_mm{};
};

/// A map that was interpolated between cells.
struct MapOfCells {
  ImagedMap imaged;
  Place origin;  ///< of its first pixel, in the cells' unit
  double pixel;  ///< likewise
  double sigma;  ///< of the Gaussian, likewise
};

/// Appends how far neighbours agree, with shuffled controls. The cells must lie at two places or
/// more.
MapOfCells observe_cells(const Cells& cells, Snapshot& snapshot);

}  // namespace cortimap

#pragma once

#include <vector>

#include "analysis/measures/field.hpp"
#include "analysis/measures/pinwheels.hpp"
#include "sim/core/array.hpp"

/// The named maps and measures of a cortical map, which models and `analyze` share.
namespace cortimap {

/// One of the two maps may be empty.
struct CorticalMap {
  Dimensions dimensions;  ///< row, column
  bool periodic = false;
  Field orientation;
  std::vector<float> ocularity;
  bool is_simulated = true;  ///< if not, its pixels may hold the noise of a measurement

  PixelGrid grid() const { return {dimensions[0].size, dimensions[1].size, periodic}; }
};

/// Appends the maps and measures that suit what the map has. One that cannot be trusted is
/// undefined, with the reason. `baseline_maps`, which may be null, are from an earlier call.
/// `cortical_map_figures` draws them. Gives the pinwheels that it counted.
Pinwheels observe_cortical_map(const CorticalMap& map, const Arrays* baseline_maps,
                               Snapshot& snapshot);

/// The maps `orientation`, `selectivity` and `pinwheels`.
void append_orientation_maps(const Field& orientation, const Dimensions& dimensions,
                             const Pinwheels& pinwheels, Arrays& maps);
/// `crossing_angle` and `pinwheel_rank`, which are undefined if a reason is given.
void append_layout_relations(const Field& orientation, std::span<const float> ocularity,
                             const PixelGrid& grid, const Pinwheels& pinwheels,
                             std::string_view why_not, std::vector<Measure>& measures);

}  // namespace cortimap

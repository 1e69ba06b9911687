#include "models/vision/network_coordinates.hpp"

#include "models/coordinates.hpp"
#include "models/probes/feature_map.hpp"

namespace cortimap {
namespace {

/// For the fields of the units in these rows and columns of the target, which make the dimensions
/// PREFIXrow and PREFIXcolumn. Positions go on beyond an edge, so that a field stays in one piece.
Arrays source_coordinates(const Wiring& wiring, const ProjectionParameters& projection,
                          const std::string& name, const std::string& prefix,
                          const std::vector<Index>& places) {
  const SheetGeometry source = wiring.geometry(wiring.sheet_index(projection.from.front(), ""));
  const SheetGeometry target = wiring.geometry(wiring.sheet_index(projection.to, ""));
  const Index radius = wiring.field_radius(projection);
  const Index across = 2 * radius + 1;
  std::vector<double> positions;
  positions.reserve(places.size() * across);
  for (const Index place : places) {
    const Index centre = source.index_at(target.position(place));
    for (Index offset = -radius; offset <= radius; ++offset)
      positions.push_back(source.position(centre + offset));
  }
  const Index count = std::ssize(places);
  return plane_coordinates(name, {{prefix + "row", count}, {projection.name + "_y", across}},
                           positions,
                           {{prefix + "column", count}, {projection.name + "_x", across}},
                           positions, "the weight's source");
}

}  // namespace

Arrays network_coordinates(const Wiring& wiring, const ProbedSheet& probed) {
  Arrays arrays;
  for (Index i = wiring.input_count(); i < std::ssize(wiring.sheets); ++i) {
    const std::string& sheet = wiring.sheets[i].name;
    const std::vector<Index> places = places_from(0, wiring.geometry(i).size);
    arrays = std::move(arrays) + sheet_coordinates(wiring.geometry(i), sheet + '_', places);
    for (const ProjectionParameters& projection : wiring.projections) {
      if (projection.to != sheet || !projection.learns()) continue;
      arrays =
          std::move(arrays) +
          source_coordinates(wiring, projection, projection.name + "_source", sheet + '_', places);
      if (sheet != probed.sheet.name) continue;
      arrays = std::move(arrays) + source_coordinates(wiring, projection,
                                                      projection.name + "_sampled_source",
                                                      "sampled_", sampled_places(probed));
    }
  }
  return arrays;
}

}  // namespace cortimap

#include "models/vision/network_coordinates.hpp"

#include "models/coordinates.hpp"
#include "models/probes/feature_map.hpp"

namespace cortimap {
namespace {

/// For the fields of the units in these rows and columns of the target, which make the dimensions
/// PREFIXrow and PREFIXcolumn. Positions go on beyond an edge, so that a field stays in one piece.
Arrays source_coordinates(const Wiring& wiring, const ProjectionParameters& projection,
                          const std::string& name, const std::string& prefix,
                          const SheetPlaces& places) {
  const SheetGeometry source = wiring.source_geometry(projection);
  const SheetGeometry target = wiring.geometry(wiring.sheet_index(projection.to));
  const FieldShape field = wiring.stored_field(projection);
  const auto positions = [&](int axis) {
    std::vector<double> all;
    for (const Index place : places[axis]) {
      const Index centre = field.centre(axis, source, target, place);
      for (Index offset = -field.radius; offset <= field.radius; ++offset)
        all.push_back(source.position(axis, centre + offset));
    }
    return all;
  };
  return plane_coordinates(
      name,
      {{prefix + "row", std::ssize(places[row_axis])}, {projection.name + "_y", field.across()}},
      positions(row_axis),
      {{prefix + "column", std::ssize(places[column_axis])},
       {projection.name + "_x", field.across()}},
      positions(column_axis), "the weight's source");
}

}  // namespace

Arrays network_coordinates(const Wiring& wiring, const ProbedSheet& probed) {
  Arrays arrays;
  for (Index i = 0; i < std::ssize(wiring.sheets); ++i) {
    if (wiring.is_input(i) && wiring.memory_of(i) == 0) continue;
    const std::string& sheet = wiring.sheets[i].name;
    const SheetPlaces places = central_places(wiring.geometry(i), wiring.geometry(i).lattice());
    arrays = std::move(arrays) + sheet_coordinates(wiring.geometry(i), sheet + '_', places);
    for (const ProjectionParameters& projection : wiring.projections) {
      if (projection.to != sheet || !projection.has_own_weights()) continue;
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

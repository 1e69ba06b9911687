#include "models/coordinates.hpp"

#include <algorithm>
#include <numeric>

namespace cortimap {
namespace {

constexpr const char* lattice_units = "lattice spacings";

Array coordinate_array(const std::string& name, Dimensions dimensions, std::vector<double> values,
                       std::string long_name, std::string units) {
  return {"coordinates/" + name, std::move(dimensions), std::move(values), std::move(long_name),
          std::move(units)};
}

template <class Position>
std::vector<double> tabulated(Index count, const Position& position) {
  std::vector<double> values(count);
  for (Index i = 0; i < count; ++i) values[i] = position(i);
  return values;
}

}  // namespace

Arrays plane_coordinates(const std::string& name, Dimensions rows, std::vector<double> down,
                         Dimensions columns, std::vector<double> right, const std::string& of_what,
                         const std::string& units) {
  for (double& y : down) y = 0 - y;  // which, unlike -y, is never -0
  return {coordinate_array(name + "_y", std::move(rows), std::move(down), "y of " + of_what, units),
          coordinate_array(name + "_x", std::move(columns), std::move(right), "x of " + of_what,
                           units)};
}

Arrays lattice_coordinates(const Lattice& lattice, const std::string& prefix) {
  Dimensions axes = lattice.dimensions();
  for (Dimension& axis : axes) axis.name.insert(0, prefix);
  const auto along = [&](int axis, Index count, Index stride) {
    return tabulated(count,
                     [&](Index i) { return lattice.position(lattice.indices(i * stride))[axis]; });
  };
  if (lattice.axes() == 1) {
    return {coordinate_array(prefix + "unit_position", axes, along(column_axis, lattice.units(), 1),
                             "position of the unit", lattice_units)};
  }
  const auto [layers, rows, columns] = lattice.extent();
  const Dimensions across(axes.end() - (lattice.is_hex() ? 2 : 1), axes.end());
  Arrays arrays =
      plane_coordinates(prefix + "unit", {axes.rbegin()[1]}, along(row_axis, rows, columns), across,
                        along(column_axis, element_count(across), 1), "the unit", lattice_units);
  if (lattice.axes() == 3) {
    arrays.push_back(coordinate_array(prefix + "unit_z", {axes.front()},
                                      along(layer_axis, layers, rows * columns), "z of the unit",
                                      lattice_units));
  }
  return arrays;
}

Arrays sheet_coordinates(const SheetGeometry& sheet, const std::string& prefix,
                         const SheetPlaces& places) {
  const auto positions = [&](int axis) {
    return tabulated(std::ssize(places[axis]),
                     [&](Index i) { return sheet.position(axis, places[axis][i]); });
  };
  return plane_coordinates(
      prefix + "unit", {{prefix + "row", std::ssize(places[row_axis])}}, positions(row_axis),
      {{prefix + "column", std::ssize(places[column_axis])}}, positions(column_axis), "the unit");
}

Arrays picture_coordinates(const std::string& name, const Dimension& rows, const Dimension& columns,
                           double density) {
  const auto centred = [&](Index size) {
    return tabulated(size, [&](Index i) { return pixel_position(i, size, density); });
  };
  return plane_coordinates(name, {rows}, centred(rows.size), {columns}, centred(columns.size),
                           "the receptor");
}

Arrays receptor_coordinates(const InputSpace& space) {
  if (!space.is_picture_surface()) return {};
  return picture_coordinates("receptor", space.receptors.rbegin()[1], space.receptors.back(),
                             space.density);
}

Arrays feature_coordinates(const Arrays& inputs, const InputSpace& space) {
  Arrays arrays;
  for (const std::string axis : {"y", "x"}) {
    const Array* given = find_array(inputs, "coordinates/receptor_" + axis);
    if (given == nullptr) continue;
    const std::vector<double>& positions = given->as<double>();
    const Index stride =
        given->dimensions.front() == space.receptors.back() ? 1 : space.receptors.back().size;
    arrays.push_back(coordinate_array(
        "feature_" + axis, {space.features},
        tabulated(space.features.size,
                  [&](Index i) { return positions[i / stride % std::ssize(positions)]; }),
        given->long_name, given->units));
  }
  return arrays;
}

SheetPlaces central_places(const SheetGeometry& sheet, const Lattice& window) {
  SheetPlaces places;
  for (const int axis : {row_axis, column_axis}) {
    const Index size = window.extent()[axis];
    places[axis].resize(size);
    std::iota(places[axis].begin(), places[axis].end(), (sheet.size(axis) - size) / 2);
  }
  return places;
}

Arrays operator+(Arrays first, Arrays second) {
  std::ranges::move(second, std::back_inserter(first));
  return first;
}

}  // namespace cortimap

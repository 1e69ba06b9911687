#include "models/model.hpp"

#include "sim/core/memory.hpp"

namespace cortimap {

Matrix Model::respond(const Matrix& /*stimuli*/, const ResponseRequest& /*request*/) const {
  throw InternalError("a model that has sheets must respond");
}

std::vector<float> Model::connections(const std::string& /*pathway*/, Index /*unit*/) const {
  throw InternalError("a model that has pathways must give their connections");
}

Response Model::show_response(const Matrix& stimulus) const {
  Response response;
  const std::vector<SheetInfo> all = sheets();
  for (Index i = 0; i <= sheet_index("", ""); ++i) {
    Dimensions units = all[i].lattice.dimensions();
    for (Dimension& axis : units) axis.name = all[i].name + '_' + axis.name;
    response.add(all[i].lattice, {all[i].name, units, respond(stimulus, {i}).values, "activity"},
                 all[i].name);
  }
  return response;
}

Index Model::sheet_index(const std::string& name, const std::string& key) const {
  const std::vector<std::string> names = names_of(sheets());
  if (names.empty()) throw Error("this model has no sheet that responds to a stimulus");
  const auto found = name.empty() ? names.end() - 1 : std::ranges::find(names, name);
  if (found == names.end())
    throw ParameterError(key, "names no sheet that responds{}", suggestion(name, names));
  return found - names.begin();
}

Step declare_steps(const Schema& schema, Step steps, std::string_view meaning) {
  schema.add("steps", steps, Range::at_least(0).at_most(1e15), meaning);
  return steps;
}

void require_room_for_weights(double units, Index inputs) {
  constexpr double copies = 4;
  constexpr double bytes_per_unit = 160;  // scores, wins, maps and the like
  require_memory(units * (copies * sizeof(float) * static_cast<double>(inputs) + bytes_per_unit),
                 fmt::format("a map of {:.0f} units with {} inputs", units, inputs));
}

Figure on(const Lattice& lattice, Figure figure) {
  figure.lattice_axes = lattice.axes();
  figure.hex = lattice.is_hex();
  figure.periodic.assign(lattice.periodic().end() - lattice.axes(), lattice.periodic().end());
  return figure;
}

void Response::add(const Lattice& lattice, Array map, std::string title) {
  figures.push_back(
      on(lattice, {.name = map.name, .title = std::move(title), .array = "maps/" + map.name}));
  maps.push_back(std::move(map));
}

Array wins_array(std::string name, Dimensions dimensions, std::vector<std::int64_t> wins) {
  return {std::move(name), std::move(dimensions), std::move(wins), "stimuli won so far"};
}

}  // namespace cortimap

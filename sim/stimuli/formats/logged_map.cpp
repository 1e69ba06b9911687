#include "sim/stimuli/formats/logged_map.hpp"

#include <algorithm>
#include <array>

#include "sim/config/toml.hpp"
#include "sim/core/error.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap::formats {
namespace {

std::string grid_of(const RunLog& log) {
  const Value config = parse_toml(log.header().config, {"the config in " + log.path().string()});
  const Value* grid = config.find({"lattice", "grid"});
  return grid != nullptr && grid->as<std::string>() != nullptr ? *grid->as<std::string>() : "";
}

}  // namespace

StoredMap read_logged_map(const Path& path) {
  const RunLog log(path);
  const std::string name = "state/weights";
  if (!log.has(name)) {
    throw Error("{}: is a run of '{}', which has no {}", path.string(), log.header().model, name);
  }
  Array weights = log.read(name, log.steps().back());

  constexpr std::array<std::string_view, 4> lattice_axes{"layer", "row", "column", "unit"};
  std::vector<Index> shape;
  auto axis = weights.dimensions.begin();
  for (; axis != weights.dimensions.end() && std::ranges::count(lattice_axes, axis->name); ++axis) {
    shape.push_back(axis->size);
  }
  auto* values = std::get_if<std::vector<float>>(&weights.values);
  if (shape.empty() || values == nullptr || values->empty()) {
    throw Error("{}: its {} are not those of a map of units", path.string(), name);
  }
  const Index features = element_count(Dimensions(axis, weights.dimensions.end()));
  return {Matrix(features, std::move(*values)), shape, grid_of(log)};
}

}  // namespace cortimap::formats

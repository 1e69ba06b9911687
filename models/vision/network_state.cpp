#include "models/vision/network_state.hpp"

#include <algorithm>

namespace cortimap {
namespace {

void add_sheet_state(const Network& network, Index sheet, Arrays& arrays) {
  const Wiring& wiring = network.wiring();
  const std::string& name = wiring.sheets[sheet].name;
  const Dimensions units = unit_dimensions(wiring, sheet);
  if (!wiring.is_input(sheet)) {
    auto [thresholds, averages] = network.excitability(sheet);
    arrays.push_back({name + "/threshold", units, std::move(thresholds), "threshold"});
    arrays.push_back(
        {name + "/average", units, std::move(averages), "running average of activity"});
  }
  if (const Index steps = wiring.memory_of(sheet); steps > 0) {
    arrays.push_back({name + "/activity", Dimensions{{name + "_age", steps}} + units,
                      network.recent_activity(sheet),
                      "activity of the last steps, the latest first"});
  }
}

void add_projection_state(const Network& network, Index index, bool as_stored, Arrays& arrays) {
  const Wiring& wiring = network.wiring();
  const ProjectionParameters& projection = wiring.projections[index];
  const std::string& name = projection.name;
  const Dimensions units = unit_dimensions(wiring, wiring.sheet_index(projection.to));
  const Dimensions sources{Dimension::labelled(name + "_source", projection.source_names())};
  auto [fields, sums] = network.weights(index, as_stored);
  arrays.push_back({name + "/weights", units + sources + field_dimensions(wiring, projection),
                    std::move(fields.values), "weight"});
  if (as_stored)
    arrays.push_back({name + "/sums", units, std::move(sums), "what the weights are divided by"});
  if (projection.has_trace())
    arrays.push_back(
        {name + "/trace", units, network.traces(index), "what the rule keeps for each unit"});
}

}  // namespace

Dimensions unit_dimensions(const Wiring& wiring, Index sheet) {
  const std::string& name = wiring.sheets[sheet].name;
  return {{name + "_row", wiring.geometry(sheet).rows},
          {name + "_column", wiring.geometry(sheet).columns}};
}

Dimensions field_dimensions(const Wiring& wiring, const ProjectionParameters& projection) {
  const Index across = wiring.stored_field(projection).across();
  return {{projection.name + "_y", across}, {projection.name + "_x", across}};
}

std::vector<float> weights_on_source(const Network& network, Index projection, Index unit) {
  const Wiring& wiring = network.wiring();
  const ProjectionParameters& own = wiring.projections[projection];
  const SheetGeometry source = wiring.source_geometry(own);
  const SheetGeometry target = wiring.geometry(wiring.sheet_index(own.to));
  const FieldShape shape = wiring.stored_field(own);
  const Index top = shape.centre(row_axis, source, target, unit / target.columns) - shape.radius;
  const Index left =
      shape.centre(column_axis, source, target, unit % target.columns) - shape.radius;
  const std::vector<float> field = network.field(projection, unit);
  std::vector<float> weights(source.units(), missing);
  for (Index cell = 0; cell < std::ssize(field); ++cell) {
    if (field[cell] == 0) continue;
    const Index row = (top + cell / shape.across() % shape.across() + source.rows) % source.rows;
    const Index column = (left + cell % shape.across() + source.columns) % source.columns;
    float& weight = weights[row * source.columns + column];
    weight = field[cell] + (std::isnan(weight) ? 0 : weight);
  }
  return weights;
}

Arrays state_of(const Network& network, bool as_stored, std::string_view only) {
  const Wiring& wiring = network.wiring();
  Arrays arrays;
  for (Index i = 0; i < std::ssize(wiring.sheets); ++i) {
    if (only.empty() || only == wiring.sheets[i].name) add_sheet_state(network, i, arrays);
  }
  for (Index i = 0; i < std::ssize(wiring.projections); ++i) {
    const ProjectionParameters& projection = wiring.projections[i];
    if (projection.has_own_weights() && (only.empty() || only == projection.name))
      add_projection_state(network, i, as_stored, arrays);
  }
  return arrays;
}

void restore_state(Network& network, const Arrays& state) {
  const Wiring& wiring = network.wiring();
  const auto values = [&](const std::string& name) -> const std::vector<float>& {
    return array_named(state, name).as<float>();
  };
  for (const ProjectionParameters& projection : wiring.projections) {
    if (!projection.has_own_weights() || projection.is_signed ||
        std::ranges::min(values(projection.name + "/weights")) >= 0)
      continue;
    throw Error("'{0}/weights' has negative values, which need projection.{0}.signed = true",
                projection.name);
  }
  for (Index i = 0; i < std::ssize(wiring.sheets); ++i) {
    const std::string& name = wiring.sheets[i].name;
    if (!wiring.is_input(i))
      restore_excitability(network, i, {values(name + "/threshold"), values(name + "/average")});
    if (wiring.memory_of(i) > 0) network.set_recent_activity(i, values(name + "/activity"));
  }
  for (const std::vector<Index>& group : wiring.groups()) {
    bool has_shrunk = false;
    for (const Index i : group) {
      const std::string& name = wiring.projections[i].name;
      const bool has_sums = find_array(state, name + "/sums") != nullptr;
      has_shrunk |=
          network.set_weights(i, values(name + "/weights"),
                              has_sums ? values(name + "/sums") : std::span<const float>());
      if (wiring.projections[i].has_trace()) network.set_traces(i, values(name + "/trace"));
    }
    if (has_shrunk) network.normalise(group.front());
  }
}

void restore_excitability(Network& network, Index sheet, Network::Excitability values) {
  const SheetParameters& own = network.wiring().sheets[sheet];
  const bool has_adapted =
      std::ranges::adjacent_find(values.thresholds, std::not_equal_to{}) != values.thresholds.end();
  if (!own.threshold.is_constant()) {
    values.thresholds = network.excitability(sheet).thresholds;
  } else if (!own.homeostasis && !has_adapted) {
    std::ranges::fill(values.thresholds, static_cast<float>(own.threshold.from));
  }
  network.set_excitability(sheet, std::move(values));
}

}  // namespace cortimap

#include "experiment/run/probe_set.hpp"

#include <algorithm>

#include "models/coordinates.hpp"

namespace cortimap {
namespace {

void append_prefixed(Arrays more, const std::string& prefix, Arrays& arrays) {
  for (Array& array : more) {
    array.name.insert(array.name.rfind('/') + 1, prefix);
    for (Dimension& dimension : array.dimensions) dimension.name.insert(0, prefix);
    if (std::ranges::count(arrays, array) == 0) arrays.push_back(std::move(array));
  }
}

void append_prefixed(Snapshot more, const std::string& prefix, Snapshot& snapshot) {
  for (Measure& measure : more.measures)
    snapshot.measures.emplace_back(std::move(measure)).name.insert(0, prefix);
  append_prefixed(std::move(more.maps), prefix, snapshot.maps);
}

Figure prefixed(Figure figure, const std::string& prefix) {
  figure.name.insert(0, prefix);
  for (std::string* path : {&figure.array, &figure.pinwheels, &figure.borders, &figure.x,
                            &figure.highlight, &figure.marked_units, &figure.margin}) {
    if (!path->empty()) path->insert(path->find('/') + 1, prefix);
  }
  return figure;
}

/// Within a run, a name stands for one array, one measure and one axis.
bool clash(const Snapshot& a, const Snapshot& b) {
  std::vector<Dimension> axes;
  for (const Array& map : a.maps)
    axes.insert(axes.end(), map.dimensions.begin(), map.dimensions.end());
  const auto is_taken = [&](const Dimension& axis) {
    return std::ranges::any_of(
        axes, [&](const Dimension& other) { return other.name == axis.name && other != axis; });
  };
  return std::ranges::any_of(b.measures,
                             [&](const Measure& one) {
                               return std::ranges::count(a.measures, one.name, &Measure::name) > 0;
                             }) ||
         std::ranges::any_of(b.maps, [&](const Array& map) {
           return find_array(a.maps, map.name) != nullptr ||
                  std::ranges::any_of(map.dimensions, is_taken);
         });
}

/// Maps of one shape may still lie in different places.
bool lie_elsewhere(const Arrays& inputs, const Arrays& coordinates) {
  return std::ranges::any_of(coordinates, [&](const Array& positions) {
    const Array* taken = find_array(inputs, positions.name);
    return taken != nullptr && *taken != positions;
  });
}

}  // namespace

ProbeSet::ProbeSet(const Named& probes, const Model& model, Context context) {
  context.surface = model.input_space();
  Snapshot so_far = probes.empty() ? Snapshot() : model.observe({});
  for (const auto& [name, build] : probes) {
    std::unique_ptr<Probe> probe = build(context);
    Snapshot own = probe->observe(model, {});
    const bool needs_prefix =
        clash(so_far, own) ||
        lie_elsewhere(inputs(model), probe->inputs() + probe->coordinates(model));
    entries_.push_back({std::move(probe), needs_prefix ? name + '_' : ""});
    append_prefixed(std::move(own), entries_.back().prefix, so_far);
  }
}

Snapshot ProbeSet::observe(const Model& model, const ObservationTime& when) const {
  Snapshot snapshot = model.observe(when);
  for (const auto& [probe, prefix] : entries_) {
    Arrays baseline;
    for (const Array& map : when.baseline != nullptr ? *when.baseline : Arrays()) {
      if (map.name.starts_with(prefix)) baseline.emplace_back(map).name.erase(0, prefix.size());
    }
    const ObservationTime own{when.step, when.is_last, baseline.empty() ? nullptr : &baseline,
                              when.copy};
    append_prefixed(probe->observe(model, own), prefix, snapshot);
  }
  return snapshot;
}

Arrays ProbeSet::inputs(const Model& model) const {
  Arrays arrays = model.inputs();
  for (const auto& [probe, prefix] : entries_) {
    append_prefixed(probe->inputs(), prefix, arrays);
    append_prefixed(probe->coordinates(model), prefix, arrays);
  }
  return arrays;
}

std::vector<Figure> ProbeSet::figures(const Model& model) const {
  std::vector<Figure> all = model.figures();
  for (const auto& [probe, prefix] : entries_) {
    for (Figure& figure : probe->figures(model)) all.push_back(prefixed(std::move(figure), prefix));
  }
  return all;
}

}  // namespace cortimap

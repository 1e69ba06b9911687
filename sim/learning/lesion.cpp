#include "sim/learning/lesion.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/text.hpp"
#include "sim/lattice/region.hpp"

namespace cortimap {
namespace {

/// The lowest and highest value of a feature, once scaled.
std::pair<float, float> span_of(const Stimulus& stimulus, Index feature) {
  constexpr Index sample_size = 10'000;
  const Table* table = stimulus.table();
  const Table sample = table != nullptr ? Table{} : stimulus.sample(sample_size, Purpose::probe);
  std::pair<float, float> span{missing, missing};
  for (const double value : (table != nullptr ? *table : sample).values.column(feature)) {
    span = {std::fmin(span.first, static_cast<float>(value)),
            std::fmax(span.second, static_cast<float>(value))};
  }
  return span;
}

void declare_regions(const Schema& schema, const char* name, Value& regions,
                     const std::string& meaning) {
  const std::string whole = meaning + " A list of such tables makes several lesions.";
  const Value* given = schema.given(name);
  if (given == nullptr || given->as<Value::List>() == nullptr) {
    schema.add(name, regions, whole);
    return;
  }
  std::vector<Value> list;
  schema.add(name, list, whole);
  regions = *given;
}

std::vector<Index> sorted_once(std::vector<Index> elements) {
  std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  return elements;
}

/// Of the input sheet that the region names, or if they differ in size of each.
std::vector<Index> receptors_by_sheet(Value region, const InputSpace& space) {
  const std::string key = "lesion.receptors";
  const Value* given = region.find({"name"});
  const std::string name =
      given ? Conversion<std::string>::read(*given, Range::any()).value_or("?") : "";
  if (given != nullptr && std::ranges::count(space.sheets, name, &InputSheet::name) == 0)
    throw ParameterError(key + ".name", "names no input sheet{}",
                         suggestion(name, names_of(space.sheets)));
  region.erase("name");
  std::vector<Index> found;
  Index first = 0;
  for (const InputSheet& sheet : space.sheets) {
    Value own = region;
    if (own.entries().empty()) own.set({"y"}, {Value::List{{Index{0}}, {sheet.rows - 1}}});
    const Surface surface{
        {{"y", sheet.rows}, {"x", sheet.columns}},
        Lattice({.shape = {sheet.rows, sheet.columns}, .periodic = {space.wraps}}),
        sheet.density};
    if (name.empty() || name == sheet.name) {
      for (const Index receptor : elements_in(own, surface, key)) found.push_back(first + receptor);
    }
    first += sheet.rows * sheet.columns;
  }
  return found;
}

}  // namespace

std::vector<Value> Lesion::regions_in(const Value& given) {
  const auto* list = given.as<Value::List>();
  std::vector<Value> regions = list != nullptr ? *list : std::vector{given};
  std::erase_if(regions, [](const Value& region) { return region.entries().empty(); });
  return regions;
}

void Lesion::declare(const Schema& schema) {
  declare_regions(
      schema, "sheet", sheet,
      "Units that neither win nor learn, as { row = [first, last], column = [first, last] } "
      R"(or { centre = [row, column], radius = r }. In a network, name = "SHEET" chooses the sheet, )"
      R"(if not the last, and units = "sheet" gives x, y and the radius in sheet coordinates.)");
  declare_receptors(schema);
}

void Lesion::declare_receptors(const Schema& schema) {
  declare_regions(
      schema, "receptors", receptors,
      R"(Receptors that are silent, as { eye = "left", x = [first, last] } or { centre = [y, x], )"
      R"(radius = r }, in pixels; units = "sheet" gives sheet coordinates, and name = "SHEET" one input sheet of a network. Where stimuli )"
      "are points, a box in which they are not felt, as { x = [low, high] }.");
}

std::vector<Index> Lesion::silenced_units(const Lattice& lattice,
                                          std::optional<double> density) const {
  std::vector<Index> units;
  for (const Value& region : regions_in(sheet)) {
    std::ranges::copy(elements_in(region, {lattice.dimensions(), lattice, density}, "lesion.sheet"),
                      std::back_inserter(units));
  }
  units = sorted_once(std::move(units));
  if (std::ssize(units) == lattice.units()) throw ParameterError("lesion.sheet", "leaves no unit");
  return units;
}

std::vector<Index> Lesion::silent_receptors(const InputSpace& space) const {
  const Dimensions& layout = space.receptors;
  if (layout.empty()) return {};
  const bool is_picture = space.is_picture_surface();
  std::vector<Index> silent;
  for (const Value& region : regions_in(receptors)) {
    if (!space.sheets.empty() && (!is_picture || region.find({"name"}) != nullptr)) {
      std::ranges::copy(receptors_by_sheet(region, space), std::back_inserter(silent));
      continue;
    }
    const Lattice lattice(
        {.shape = {is_picture ? space.rows() : 1, layout.back().size}, .periodic = {space.wraps}});
    const Surface surface{layout, lattice,
                          is_picture ? std::optional(space.density) : std::nullopt};
    std::ranges::copy(elements_in(region, surface, "lesion.receptors"), std::back_inserter(silent));
  }
  return sorted_once(std::move(silent));
}

ReceptorLesion::ReceptorLesion(const Lesion& lesion, const Stimulus& stimulus)
    : silent_receptors_(lesion.silent_receptors(stimulus.space())) {
  if (!stimulus.space().receptors.empty()) return;
  for (const Value& region : Lesion::regions_in(lesion.receptors))
    numb_boxes_.push_back(box_of(region, stimulus));
}

std::vector<ReceptorLesion::Interval> ReceptorLesion::box_of(const Value& region,
                                                             const Stimulus& stimulus) {
  const InputSpace& space = stimulus.space();
  std::vector<Interval> box;
  const std::vector<std::string>& names = space.features.labels;
  for (const auto& [name, value] : region.entries()) {
    const std::string key = "lesion.receptors." + name;
    const Index feature = std::ranges::find(names, name) - names.begin();
    if (feature == std::ssize(names)) {
      throw ParameterError(key, "is not a feature{}", suggestion(name, names));
    }
    const auto ends = Conversion<std::vector<double>>::read(value, Range::any());
    if (!ends || ends->size() != 2 || ends->front() > ends->back()) {
      throw ParameterError(key, "must be [low, high]");
    }
    Matrix corners(2, space.features.size);
    corners(0, feature) = static_cast<float>(ends->front());
    corners(1, feature) = static_cast<float>(ends->back());
    corners = space.scaling.applied(std::move(corners));
    box.push_back({feature, corners(0, feature), corners(1, feature)});
    const auto [low, high] = span_of(stimulus, feature);
    if (corners(1, feature) < low || corners(0, feature) > high) {
      corners(0, feature) = low;
      corners(1, feature) = high;
      corners = space.scaling.undone(std::move(corners));
      throw ParameterError(key, "covers no stimulus; they run from {:.4g} to {:.4g}",
                           corners(0, feature), corners(1, feature));
    }
  }
  return box;
}

void ReceptorLesion::apply(Matrix& stimuli) const {
  if (silent_receptors_.empty() && numb_boxes_.empty()) return;
  for (Index t = 0; t < stimuli.rows; ++t) {
    const std::span<float> x = stimuli.row(t);
    for (const Index receptor : silent_receptors_) x[receptor] = 0;
    const auto holds_it = [&](const Interval& side) {
      return side.low <= x[side.feature] && x[side.feature] <= side.high;
    };
    for (const std::vector<Interval>& box : numb_boxes_) {
      if (std::ranges::all_of(box, holds_it)) std::ranges::fill(x, missing);
    }
  }
}

}  // namespace cortimap

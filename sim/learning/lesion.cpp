#include "sim/learning/lesion.hpp"

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/lattice/region.hpp"

namespace cortimap {

void Lesion::declare(const Schema& schema) {
  schema.add("sheet", sheet,
             "Units that neither win nor learn, as { row = [first, last], column = [first, last] } "
             "or { centre = [row, column], radius = r }.");
  declare_receptors(schema);
}

void Lesion::declare_receptors(const Schema& schema) {
  schema.add("receptors", receptors,
             R"(Receptors that are silent, as { eye = "left", x = [first, last] }. Where stimuli )"
             "are points, a box in which they are not felt, as { x = [low, high] }.");
}

std::vector<Index> Lesion::silenced_units(const Lattice& lattice) const {
  std::vector<Index> units = elements_in(sheet, lattice.dimensions(), "lesion.sheet");
  if (std::ssize(units) == lattice.units()) throw ParameterError("lesion.sheet", "leaves no unit");
  return units;
}

ReceptorLesion::ReceptorLesion(const Lesion& lesion, const InputSpace& space) {
  if (!space.receptors.empty()) {
    silent_receptors_ = elements_in(lesion.receptors, space.receptors, "lesion.receptors");
    return;
  }
  const std::vector<std::string>& names = space.features.labels;
  for (const auto& [name, value] : lesion.receptors.entries()) {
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
    numb_box_.push_back({feature, corners(0, feature), corners(1, feature)});
  }
}

void ReceptorLesion::apply(Matrix& stimuli) const {
  if (silent_receptors_.empty() && numb_box_.empty()) return;
  for (Index t = 0; t < stimuli.rows; ++t) {
    const std::span<float> x = stimuli.row(t);
    for (const Index receptor : silent_receptors_) x[receptor] = 0;
    const auto holds_it = [&](const Interval& side) {
      return side.low <= x[side.feature] && x[side.feature] <= side.high;
    };
    if (!numb_box_.empty() && std::ranges::all_of(numb_box_, holds_it))
      std::ranges::fill(x, missing);
  }
}

}  // namespace cortimap

#include "sim/lattice/region.hpp"

#include <algorithm>

#include "sim/config/conversion.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

std::vector<bool> chosen_along(const Dimension& dimension, const Value& choice,
                               const std::string& key) {
  std::vector<bool> chosen(dimension.size);
  const auto labels = Conversion<std::vector<std::string>>::read(choice, Range::any());
  if (labels && !dimension.labels.empty()) {
    for (const std::string& label : *labels) {
      if (std::ranges::count(dimension.labels, label) == 0) {
        std::vector<std::string> known = dimension.labels;
        std::ranges::sort(known);
        known.erase(std::ranges::unique(known).begin(), known.end());
        throw ParameterError(key, "has no '{}'{}", label, suggestion(label, known));
      }
      for (Index i = 0; i < dimension.size; ++i)
        chosen[i] = chosen[i] || dimension.labels[i] == label;
    }
    return chosen;
  }
  const Range inside = Range::at_least(0).at_most(static_cast<double>(dimension.size - 1));
  const auto ends = Conversion<std::vector<Index>>::read(choice, inside);
  if (!ends || ends->empty() || ends->size() > 2 || ends->front() > ends->back()) {
    throw ParameterError(key, "must be an index{}, or a range [first, last]", inside.text());
  }
  std::fill(chosen.begin() + ends->front(), chosen.begin() + ends->back() + 1, true);
  return chosen;
}

struct Disc {
  std::vector<double> centre;
  double radius = 0;
};

Disc disc_of(const Value& region, std::size_t rank, const std::string& key) {
  const Value* centre = region.find({"centre"});
  const Value* radius = region.find({"radius"});
  if (centre == nullptr && radius == nullptr) return {};
  const auto place =
      Conversion<std::vector<double>>::read(centre ? *centre : Value{}, Range::any());
  const auto size = Conversion<double>::read(radius ? *radius : Value{}, Range::at_least(0));
  if (!place || !size || place->empty() || place->size() > rank) {
    throw ParameterError(key, "needs both a centre of up to {} numbers and a radius", rank);
  }
  return {*place, *size};
}

}  // namespace

std::vector<Index> elements_in(const Value& region, const Dimensions& dimensions,
                               const std::string& key) {
  if (region.entries().empty()) return {};
  const Disc disc = disc_of(region, dimensions.size(), key);
  std::vector<std::vector<bool>> chosen;
  for (const Dimension& dimension : dimensions) chosen.emplace_back(dimension.size, true);
  for (const auto& [name, choice] : region.entries()) {
    if (name == "centre" || name == "radius") continue;
    const std::string dotted = fmt::format("{}.{}", key, name);
    const auto found = std::ranges::find(dimensions, name, &Dimension::name);
    if (found == dimensions.end()) {
      throw ParameterError(dotted, "is not a dimension{}", suggestion(name, names_of(dimensions)));
    }
    chosen[found - dimensions.begin()] = chosen_along(*found, choice, dotted);
  }

  std::vector<Index> elements;
  for (Index element = 0; element < element_count(dimensions); ++element) {
    bool is_inside = true;
    double squared_distance = 0;
    Index rest = element;
    auto centre = disc.centre.rbegin();
    for (Index axis = std::ssize(dimensions) - 1; axis >= 0; rest /= dimensions[axis--].size) {
      const Index index = rest % dimensions[axis].size;
      is_inside = is_inside && chosen[axis][index];
      if (centre != disc.centre.rend())
        squared_distance += square(static_cast<double>(index) - *centre++);
    }
    if (is_inside && squared_distance <= square(disc.radius)) elements.push_back(element);
  }
  if (elements.empty()) throw ParameterError(key, "covers nothing");
  return elements;
}

}  // namespace cortimap

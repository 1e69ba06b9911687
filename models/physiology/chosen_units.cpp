#include "models/physiology/chosen_units.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "analysis/measures/statistics.hpp"

namespace cortimap {

void ChosenUnits::declare(const Schema& schema, const std::string& name, Index rows, Index columns,
                          std::string_view meaning) {
  schema.add(name, places_, meaning);
  key_ = schema.dotted(name);
  rows_ = rows;
  columns_ = columns;
  if (!places_) return;
  if (places_->empty()) schema.reject(name, "[row, column], or a list of those");
  // [3, 4] reads as [[3], [4]].
  const auto* written = schema.given(name)->as<Value::List>();
  if (written == nullptr || written->front().as<Value::List>() != nullptr) return;
  std::vector<Index> one(places_->size());
  std::ranges::transform(*places_, one.begin(),
                         [](const std::vector<Index>& part) { return part.at(0); });
  places_ = {one};
  schema.amend(name, Conversion<std::vector<std::vector<Index>>>::write(*places_));
}

std::vector<Index> ChosenUnits::in(const ProbedSheet& probed) const {
  const Lattice& window = probed.window;
  std::vector<Index> units;
  if (!places_) {
    const auto [layers, rows, columns] = window.extent();
    for (Index i = 0; i < rows_ * columns_; ++i) {
      const Index unit = window.unit_at({layers / 2, (2 * (i / columns_) + 1) * rows / (2 * rows_),
                                         (2 * (i % columns_) + 1) * columns / (2 * columns_)});
      if (std::ranges::count(units, unit) == 0) units.push_back(unit);
    }
    return units;
  }
  const std::vector<Index> shape = window.shape();
  for (const std::vector<Index>& place : *places_) {
    if (!std::ranges::equal(place, shape,
                            [](Index at, Index size) { return at >= 0 && at < size; })) {
      throw ParameterError(key_,
                           "has the unit {}, which is not among the {} units of {} that are "
                           "measured; places count from 0",
                           place, fmt::join(shape, " x "), probed.sheet.name);
    }
    PerAxis<Index> at{};
    std::ranges::copy(place, at.end() - std::ssize(place));
    if (probed.is_outside(units.emplace_back(window.unit_at(at))))
      throw ParameterError(key_, "has the unit {}, which is outside the outline of {}", place,
                           probed.sheet.name);
  }
  return units;
}

Dimension ChosenUnits::dimension(const ProbedSheet& probed, std::string name) const {
  std::vector<std::string> labels;
  for (const Index unit : in(probed)) {
    const PerAxis<Index> at = probed.window.indices(unit);
    labels.push_back(
        fmt::format("unit {}", fmt::join(at.end() - probed.window.axes(), at.end(), ", ")));
  }
  return Dimension::labelled(std::move(name), std::move(labels));
}

Dimension dimension_of(const FeatureAxis& axis, const std::string& prefix) {
  std::vector<std::string> labels(axis.values.size());
  std::ranges::transform(axis.values, labels.begin(), [&](double value) {
    return fmt::format("{} {:g}", axis.feature->name, value);
  });
  return Dimension::labelled(prefix + axis.feature->name, std::move(labels));
}

Measure median_measure(std::string name, std::vector<double> values, std::string long_name,
                       std::string units) {
  return Measure{std::move(name), median(unmasked(std::move(values))), std::move(long_name),
                 std::move(units)}
      .undefined_if("no unit has a value");
}

}  // namespace cortimap

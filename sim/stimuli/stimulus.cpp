#include "sim/stimuli/stimulus.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "sim/core/text.hpp"

namespace cortimap {

InputSpace InputSpace::of_points(std::vector<std::string> names, std::string units) {
  return {.features = Dimension::labelled("feature", std::move(names)), .units = std::move(units)};
}

InputSpace InputSpace::of_receptors(Dimensions layout) {
  const Index count = element_count(layout);
  return {.features = {"feature", count}, .receptors = std::move(layout)};
}

InputSpace InputSpace::of_eyes(Index eyes, Index rows, Index columns) {
  Dimensions layout{{"y", rows}, {"x", columns}};
  if (eyes == 2) layout.insert(layout.begin(), Dimension::labelled("eye", {"left", "right"}));
  if (eyes > 2) layout.insert(layout.begin(), {"channel", eyes});
  return of_receptors(std::move(layout));
}

InputSpace InputSpace::of_sheets(std::vector<InputSheet> sheets, bool wraps) {
  const InputSheet& first = sheets.front();
  const Index count = std::ssize(sheets);
  InputSpace space = of_eyes(count, first.rows, first.columns);
  if (count > 2 ||
      (count == 2 && (first.eye != InputSheet::Eye::left || first.eye == sheets[1].eye)))
    space.receptors.front() = Dimension::labelled("channel", names_of(sheets));
  Index receptors = 0;
  bool are_alike = true;
  for (const InputSheet& sheet : sheets) {
    receptors += sheet.rows * sheet.columns;
    are_alike = are_alike && sheet.rows == first.rows && sheet.columns == first.columns &&
                sheet.density == first.density;
  }
  if (!are_alike) space = of_receptors({{"receptor", receptors}});
  space.density = first.density;
  space.wraps = wraps;
  space.sheets = std::move(sheets);
  return space;
}

Index InputSpace::eyes() const {
  if (sheets.empty()) return is_picture_surface() && channels() == 2 ? 2 : 1;
  const auto right = std::ranges::count(sheets, InputSheet::Eye::right, &InputSheet::eye);
  return right > 0 && right < std::ssize(sheets) ? 2 : 1;
}

std::vector<Index> InputSpace::shape() const {
  std::vector<Index> sizes = receptors.empty() ? sample_shape : std::vector<Index>();
  for (const Dimension& dimension : receptors) sizes.push_back(dimension.size);
  return sizes.empty() ? std::vector{features.size} : sizes;
}

std::string InputSpace::shape_text() const { return fmt::format("{}", fmt::join(shape(), " x ")); }

GeneratedStimulus::GeneratedStimulus(InputSpace space, Seed seed, Draw draw,
                                     std::vector<std::string> label_names)
    : Stimulus(std::move(space)),
      seed_(seed),
      draw_(std::move(draw)),
      label_names_(std::move(label_names)) {}

void GeneratedStimulus::fill(Step first, Matrix& stimuli) const {
  for (Index t = 0; t < stimuli.rows; ++t) {
    RandomStream random(seed_, Purpose::stimulus, first + t);
    draw_(random, stimuli.row(t));
  }
}

Table GeneratedStimulus::sample(Index count, Purpose purpose) const {
  Table table{.values = Matrix(count, features()),
              .feature_names = space().features.labels,
              .label_names = label_names_};
  for (Index i = 0; i < count; ++i) {
    RandomStream random(seed_, purpose, i);
    const Index label = draw_(random, table.values.row(i));
    if (!label_names_.empty()) table.labels.push_back(label);
  }
  return table;
}

}  // namespace cortimap

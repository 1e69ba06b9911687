#include "analysis/figures/figure_array.hpp"

#include <algorithm>
#include <numbers>

#include "sim/core/error.hpp"

namespace cortimap::drawing {
namespace {

Array read(const FigureView& view, const std::string& path) {
  if (path.empty() || !view.log->has(path))
    reject(view, fmt::format("needs the array '{}', which is absent", path));
  return view.log->read(path, view.step);
}

Index lattice_axes(const FigureView& view) {
  const Index axes = view.figure.lattice_axes;
  if (axes < 1 || axes > 3)
    reject(view, fmt::format("has a lattice of {} axes, not 1, 2 or 3", axes));
  return axes;
}

void append_cells(std::vector<std::string>& cells, const Dimensions& dimensions, Index flat) {
  Index block = element_count(dimensions);
  for (const Dimension& dimension : dimensions) {
    block /= dimension.size;
    const Index index = flat / block % dimension.size;
    cells.push_back(index < std::ssize(dimension.labels) ? csv_cell(dimension.labels[index])
                                                         : std::to_string(index));
  }
}

/// An angle that spans half a turn or a whole one is marked in degrees, however it is stored.
void mark_degrees(Axis& axis, const FigureArray& array) {
  const double per_degree = array.units == "degrees" ? 1 : std::numbers::pi / 180;
  const auto is_at = [&](double value, double degrees) {
    return std::abs(value / per_degree - degrees) < 0.5;
  };
  for (const auto& [low, high] : {std::pair{0, 180}, {0, 360}, {-180, 180}}) {
    if (!is_at(axis.range.low, low) || !is_at(axis.range.high, high)) continue;
    axis.label = with_units(array.long_name, "degrees");
    for (int quarter = 0; quarter <= 4; ++quarter) {
      const int degrees = low + quarter * (high - low) / 4;
      axis.named_ticks.push_back({std::lerp(axis.range.low, axis.range.high, quarter / 4.0),
                                  fmt::format("{}{}", degrees < 0 ? "−" : "", std::abs(degrees))});
    }
  }
}

}  // namespace

void reject(const FigureView& view, const std::string& problem) {
  throw Error("{}: the figure '{}' {}", view.log->path().string(), view.figure.name, problem);
}

FigureArray::FigureArray(const FigureView& view, const std::string& path, Index outer_rank,
                         Index least, Index most)
    : name(path.substr(path.rfind('/') + 1)) {
  const Array array = read(view, path);
  const Index rank = std::ssize(array.dimensions);
  if (rank < outer_rank + least || rank > outer_rank + most) {
    reject(view, fmt::format("needs '{}' to have {} dimensions, but it has {}", path,
                             std::clamp(rank, outer_rank + least, outer_rank + most), rank));
  }
  long_name = array.long_name.empty() ? name : array.long_name;
  units = array.units;
  outer.assign(array.dimensions.begin(), array.dimensions.begin() + outer_rank);
  inner.assign(array.dimensions.begin() + outer_rank, array.dimensions.end());
  items = element_count(outer);
  per_item = element_count(inner);
  values = array.numbers();
  is_single_precision = std::holds_alternative<std::vector<float>>(array.values);
}

FigureArray::FigureArray(const FigureView& view, Index least, Index most)
    : FigureArray(view, view.figure.array, lattice_axes(view), least, most) {
  if (values.empty())
    reject(view, fmt::format("cannot show '{}', which is empty", view.figure.array));
}

Interval FigureArray::extent(Index value) const {
  Interval extent;
  for (Index item = 0; item < items; ++item) extent.include((*this)(item, value));
  return extent;
}

std::string FigureArray::layer_title(Index layer) const {
  return outer.size() > 2 ? index_name(outer[0], layer) : "";
}

std::vector<Index> FigureArray::components(const FigureView& view) const {
  if (view.figure.components.empty()) return strided(per_item);
  for (const Index component : view.figure.components) {
    if (component >= 0 && component < per_item) continue;
    reject(view, fmt::format("needs component {} of '{}', which has 0 to {}", component, name,
                             per_item - 1));
  }
  return view.figure.components;
}

std::string FigureArray::component_name(Index component) const {
  return inner.empty() ? "" : index_name(inner.front(), component);
}

std::string FigureArray::label() const { return with_units(long_name, units); }

CsvTable FigureArray::table_with(const std::vector<std::string>& columns) const {
  std::vector<std::string> all = names_of(outer);
  all.insert(all.end(), columns.begin(), columns.end());
  return CsvTable(all);
}

std::vector<std::string> FigureArray::cells_of(Index item) const {
  std::vector<std::string> cells;
  append_cells(cells, outer, item);
  return cells;
}

std::string FigureArray::cell(Index item, Index value) const {
  const double number = (*this)(item, value);
  return is_single_precision ? csv_number(static_cast<float>(number)) : csv_number(number);
}

CsvTable FigureArray::long_table(const std::vector<Index>& chosen) const {
  std::vector<std::string> more = names_of(inner);
  more.push_back(name);
  CsvTable table = table_with(more);
  for (Index item = 0; item < items; ++item) {
    for (const Index value : chosen) {
      std::vector<std::string> cells = cells_of(item);
      append_cells(cells, inner, value);
      cells.push_back(cell(item, value));
      table.add(cells);
    }
  }
  return table;
}

std::string index_name(const Dimension& dimension, Index index) {
  if (index < std::ssize(dimension.labels)) return dimension.labels[index];
  return fmt::format("{} {}", dimension.name, index);
}

std::vector<Index> strided(Index count, Index stride) {
  std::vector<Index> indices;
  for (Index i = 0; i < count; i += stride) indices.push_back(i);
  return indices;
}

ColourScale colour_scale(const Figure& figure, Interval extent, const FigureArray& array) {
  if (figure.colours == Colours::diverging) extent.include(Interval{-extent.high, -extent.low});
  if (figure.scales_from_zero) extent.include(0.0);
  const Interval range =
      figure.range.empty() ? extent.padded(0) : Interval{figure.range[0], figure.range[1]};
  ColourScale scale{figure.colours,
                    {.range = range, .label = array.label()},
                    figure.range_ends,
                    figure.own_colours,
                    figure.reverses_colours};
  for (std::string& end : scale.ends) end = in_words(end);
  if (figure.colours == Colours::cyclic) mark_degrees(scale.axis, array);
  return scale;
}

void name_axes(const Figure& figure, Panel& panel) {
  if (figure.axis_names.size() != 2) return;
  panel.y.label = figure.axis_names[0];
  panel.x.label = figure.axis_names[1];
}

std::vector<std::string> read_texts(const FigureView& view, const std::string& path) {
  const Array array = read(view, path);
  const auto* texts = std::get_if<std::vector<std::string>>(&array.values);
  if (texts == nullptr) reject(view, fmt::format("needs text in '{}'", path));
  return *texts;
}

std::vector<std::string> code_names(const FigureView& view, const Interval& codes) {
  if (view.figure.names.empty()) {
    constexpr double most_unnamed = 1e6;
    std::vector<std::string> numbers;
    while (std::ssize(numbers) <= std::min(codes.high, most_unnamed))
      numbers.push_back(std::to_string(numbers.size()));
    return numbers;
  }
  return read_texts(view, view.figure.names);
}

Index code_of(const FigureView& view, const FigureArray& codes, Index item, Index name_count) {
  const double code = codes(item);
  if (std::isnan(code) || code < 0) return -1;
  if (code >= name_count)
    reject(view, fmt::format("has no name for the code {} in '{}'", code, codes.name));
  return static_cast<Index>(code);
}

std::vector<LegendEntry> legend_of(const std::vector<std::string>& names,
                                   LegendEntry::Symbol symbol) {
  std::vector<LegendEntry> legend;
  if (std::ssize(names) > category_colour_count) return legend;
  legend.reserve(names.size());
  for (const std::string& name : names)
    legend.push_back({name, category_colour(std::ssize(legend)), symbol});
  return legend;
}

}  // namespace cortimap::drawing

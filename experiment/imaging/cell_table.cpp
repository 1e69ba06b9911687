#include "experiment/imaging/cell_table.hpp"

#include <algorithm>

#include "experiment/imaging/angles.hpp"
#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"
#include "sim/data/table.hpp"

namespace cortimap {
namespace {

/// "X (um)" and "x_um" give x and um.
std::vector<std::string> words_in(std::string_view name) {
  std::string text = lower_case(name);
  std::ranges::replace_if(
      text,
      [](char letter) {
        return std::string_view("_-.()[]").find(letter) != std::string_view::npos;
      },
      ' ');
  return words_of(text);
}

bool mentions(const std::string& name, const std::vector<std::string>& words) {
  const std::vector<std::string> own = words_in(name);
  return std::ranges::find_first_of(own, words) != own.end();
}

std::array<Index, 3> columns_of(const Table& table, const std::string& source) {
  const std::vector<std::string>& names = table.feature_names;
  const std::array<std::vector<std::string>, 3> words{
      {{"x"}, {"y"}, {"orientation", "ori", "angle", "preference", "preferred", "pref", "theta"}}};
  std::array<Index, 3> columns{};
  bool are_named = true;
  bool are_in_order = names.size() == 3;
  for (Index i = 0; i < 3; ++i) {
    const auto fits = [&](const std::string& name) { return mentions(name, words[i]); };
    columns[i] = std::ranges::find_if(names, fits) - names.begin();
    are_named &= std::ranges::count_if(names, fits) == 1;
    are_in_order &= columns[i] == i || columns[i] == std::ssize(names);
  }
  if (are_named) return columns;
  if (are_in_order) return {0, 1, 2};
  throw Error(
      "{}: its columns of numbers are {}; cells need just one each that is named x, y and "
      "orientation, "
      "or three in that order",
      source, join(names, ", "));
}

/// -1 if there is none.
Index column_of_p_values(const Table& table, const MapFiles& files) {
  const std::vector<std::string>& names = table.feature_names;
  const auto fits = [](const std::string& name) { return mentions(name, {"p", "pval", "pvalue"}); };
  const Index count = std::ranges::count_if(names, fits);
  if (count == 1) return std::ranges::find_if(names, fits) - names.begin();
  if (count == 0 && !files.tuned_p) return -1;
  throw Error("{}: has {} columns of p values, such as p_tuned, where one is needed", files.map,
              count);
}

Table table_of(const MapFiles& files) {
  const DatasetPath source(files.map);
  if (!files.held.contains(files.map) && formats::unpacked_extension(source.file) != ".npz")
    return read_table(files.map, {.wants_labels = false});
  Table table{NamedMap(files, files.map, {}).real};
  for (Index i = 1; i <= table.values.columns; ++i)
    table.feature_names.push_back(std::to_string(i));
  return table;
}

}  // namespace

Cells read_cells(const MapFiles& files, std::optional<double> unit_mm,
                 std::vector<std::string>& assumptions) {
  if (files.sources().size() > 1 || files.periodic || files.axes || files.stimuli ||
      files.darkens || files.equal_eyes)
    throw Error("{}: cells take no mask, no further map and no option of a stack", files.map);
  const Table table = table_of(files);
  const auto [x, y, preference] = columns_of(table, files.map);
  Cells cells{.unit_mm = unit_mm};
  std::optional<double> named_unit;
  if (mentions(table.feature_names[x], {"um", "µm", "μm", "micron", "microns"})) named_unit = 0.001;
  if (mentions(table.feature_names[x], {"mm"})) named_unit = 1;
  if (named_unit && unit_mm && named_unit != unit_mm) {
    throw Error("{}: its column '{}' names its unit, and {} gives another", files.map,
                table.feature_names[x], spelt("--pixel-size", "pixel_mm="));
  }
  if (named_unit) cells.unit_mm = named_unit;

  const Index p_value = column_of_p_values(table, files);
  const double tuned_p = files.tuned_p.value_or(0.01);
  std::vector<float> angles;
  for (Index row = 0; row < table.values.rows; ++row) {
    const auto cell = table.values.row(row);
    if (std::isnan(cell[x] + cell[y] + cell[preference])) continue;
    if (p_value >= 0 && tuned_p < 1 && !std::isless(cell[p_value], static_cast<float>(tuned_p)))
      continue;
    cells.places.emplace_back(cell[x], cell[y]);
    angles.push_back(cell[preference]);
  }
  if (std::ssize(angles) < Cells::fewest ||
      std::ranges::count(cells.places, cells.places.front()) == std::ssize(angles))
    throw Error(
        "{}: needs {} cells or more that have a place and a preference, and not all at one place",
        files.map, Cells::fewest);
  if (const Index lost = table.values.rows - std::ssize(angles); lost > 0) {
    assumptions.push_back(fmt::format(
        "{}: {} cells are left out, as they lack a place or a preference{}", files.map,
        with_commas(lost),
        p_value < 0
            ? ""
            : fmt::format(", or their {} is not below {}", table.feature_names[p_value], tuned_p)));
  }

  PixelMap preferences{Matrix(1, std::move(angles))};
  if (mentions(table.feature_names[preference], {"deg", "degrees"})) preferences.units = "degrees";
  if (mentions(table.feature_names[preference], {"rad", "radians"})) preferences.units = "radians";
  const Field z = field_of_angles({std::move(preferences), files.map}, MapFiles::Kind::orientation,
                                  files.angles, assumptions);
  cells.preferences.resize(z.size());
  std::ranges::transform(z, cells.preferences.begin(),
                         [](auto value) { return std::arg(value) / 2; });
  return cells;
}

}  // namespace cortimap

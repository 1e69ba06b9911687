#include "sim/stimuli/held_table.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/formats/binary_array.hpp"

namespace cortimap {

Table HeldTable::read(ColumnChoice choice) const {
  const char* path = path_of_memory;
  const std::optional<formats::ElementType> element = formats::element_type(type, false);
  if (!element) throw Error("{}: holds the type {}, not real numbers", path, type);
  const formats::BinaryArray array{*element, shape};
  std::span<const char> left = numbers;
  const formats::ElementBytes bytes(path, [&](std::span<char> piece) {
    std::ranges::copy(left.first(piece.size()), piece.begin());
    left = left.subspan(piece.size());
    return piece.size();
  });

  std::vector<formats::Column> columns = formats::columns_of(bytes, array);
  const Index width = std::ssize(columns);
  for (std::size_t i = 0; i < names.size(); ++i) columns.at(i).name = names[i];
  // Spares a search for each name, which would cost more than placing a row does.
  if (choice.columns == names_of(columns)) {
    choice.columns.clear();
    choice.may_match_in_order = false;
  }
  for (const Categories& text : texts)
    columns.push_back({text.column, formats::ColumnKind::text, "its type is not a number"});
  const formats::Selection selection = formats::select_columns(path, columns, choice);
  Table table = formats::read_binary_array(bytes, array, columns, selection);
  if (const Index label = selection.label.value_or(-1); label >= width) {
    table.labels = texts[label - width].codes;
    table.label_names = texts[label - width].names;
  }
  if (selection.sample_weight >= width) throw Error("{}: the sample weights must be numbers", path);
  for (std::size_t i = 0; i < selection.extras.size(); ++i) {
    if (selection.extras[i] >= width) table.extras[i] = texts[selection.extras[i] - width];
  }
  return table;
}

}  // namespace cortimap

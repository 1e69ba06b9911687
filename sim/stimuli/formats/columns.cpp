#include "sim/stimuli/formats/columns.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/formats/cell.hpp"

namespace cortimap::formats {
namespace {

Index find_column(const Path& path, const std::vector<Column>& columns, const std::string& name) {
  const auto matches_of = [&](const auto& spelling) {
    const auto wanted = spelling(name);
    std::vector<Index> matches;
    for (Index i = 0; i < std::ssize(columns); ++i) {
      if (spelling(columns[i].name) == wanted) matches.push_back(i);
    }
    return matches;
  };
  std::vector<Index> matches = matches_of([](std::string_view text) { return text; });
  if (matches.empty()) {
    matches = matches_of([](std::string_view text) { return lower_case(trim(text)); });
  }
  if (matches.empty()) {
    std::vector<std::string> known = names_of(columns);
    const bool is_readable = std::ranges::all_of(known, is_clean_text);
    throw Error("{}: has no column '{}'{}", path.string(), name,
                is_readable ? suggestion(name, known) : "; save the file as UTF-8");
  }
  if (matches.size() > 1) {
    throw Error("{}: '{}' is ambiguous: it names columns {} and {}; rename one of them",
                path.string(), name, matches[0] + 1, matches[1] + 1);
  }
  return matches.front();
}

bool has_column(const std::vector<Column>& columns, const std::string& name) {
  const std::string wanted = lower_case(trim(name));
  return std::ranges::any_of(columns, [&](const Column& column) {
    return column.name == name || lower_case(trim(column.name)) == wanted;
  });
}

bool is_position(const std::string& name) {
  return name.find_first_not_of("0123456789") == std::string::npos;
}

/// The choice without the optional names that the file lacks, and without `columns` if those are to
/// be taken in order.
ColumnChoice fitted(ColumnChoice choice, const std::vector<Column>& columns) {
  const auto is_absent = [&](const std::string& name) { return !has_column(columns, name); };
  const bool lacks_names = std::ranges::all_of(choice.columns, is_position) ||
                           std::ranges::all_of(columns, is_position, &Column::name);
  choice.may_match_in_order =
      choice.may_match_in_order && lacks_names && std::ranges::any_of(choice.columns, is_absent);
  if (choice.may_match_in_order) choice.columns.clear();
  const auto is_dropped = [&](const std::string& name) {
    return std::ranges::count(choice.optional, name) > 0 && is_absent(name);
  };
  for (auto* names : {&choice.columns, &choice.ignore, &choice.extras})
    std::erase_if(*names, is_dropped);
  if (is_dropped(choice.label)) choice.label.clear();
  return choice;
}

}  // namespace

std::vector<Column> numbered_columns(Index count) {
  std::vector<Column> columns(count);
  for (Index i = 0; i < count; ++i) columns[i].name = std::to_string(i + 1);
  return columns;
}

Selection select_columns(const Path& path, const std::vector<Column>& columns,
                         const ColumnChoice& choice) {
  const ColumnChoice wanted = fitted(choice, columns);
  std::vector<std::string_view> roles(columns.size());
  const auto claim = [&](const std::string& name, std::string_view role) {
    const Index i = find_column(path, columns, name);
    if (!roles[i].empty()) {
      throw Error("{}: column '{}' is chosen twice: {} and {}", path.string(), columns[i].name,
                  roles[i], role);
    }
    roles[i] = role;
    return i;
  };

  Selection selection;
  for (const std::string& name : wanted.columns) {
    const Column& column = columns[selection.features.emplace_back(claim(name, "as a feature"))];
    if (column.kind == ColumnKind::text) {
      throw Error("{}: column '{}' holds text ({}), so it can be the label but not a feature",
                  path.string(), column.name, column.first_word);
    }
  }
  if (!wanted.label.empty()) selection.label = claim(wanted.label, "as the label");
  if (!wanted.sample_weight.empty())
    selection.sample_weight = claim(wanted.sample_weight, "as the sample weight");
  for (const std::string& name : wanted.ignore) {
    if (roles[find_column(path, columns, name)] != "to be ignored") claim(name, "to be ignored");
  }
  // A column may be read as categories whatever else it is, but is then no feature by default.
  for (const std::string& name : wanted.extras) {
    const Index i = selection.extras.emplace_back(find_column(path, columns, name));
    if (roles[i].empty()) roles[i] = "as categories";
  }

  for (Index i = 0; i < std::ssize(columns); ++i) {
    if (!roles[i].empty()) continue;
    const ColumnKind kind = columns[i].kind;
    if (kind == ColumnKind::numbers && wanted.columns.empty()) selection.features.push_back(i);
    if (kind == ColumnKind::text && !selection.label && wanted.wants_labels) selection.label = i;
  }
  if (wanted.may_match_in_order && selection.features.size() != choice.columns.size()) {
    throw Error(
        "{}: has {} columns of numbers where {} are needed, and there are no names to match them "
        "by",
        path.string(), selection.features.size(), choice.columns.size());
  }
  if (selection.features.empty()) {
    throw Error("{}: has no column of numbers to use as a feature", path.string());
  }
  return selection;
}

Table start_table(const Path& path, const std::vector<Column>& columns, const Selection& selection,
                  Index rows) {
  Table table;
  for (const Index i : selection.features) {
    if (!is_clean_text(columns[i].name)) {
      throw Error("{}: the name of column {} is not UTF-8 text; save the file as UTF-8",
                  path.string(), i + 1);
    }
    table.feature_names.push_back(columns[i].name);
  }
  const Index width = std::ssize(selection.features);
  require_memory(static_cast<double>(rows) * static_cast<double>(width) * sizeof(float),
                 path.string());
  table.values.columns = width;
  table.values.values.reserve(rows * width);
  prefer_large_pages(table.values.values.data(), rows * width * sizeof(float));
  if (selection.label) {
    table.labels.reserve(rows);
    table.label_column = columns[*selection.label].name;
  }
  for (const Index i : selection.extras) table.extras.push_back({columns[i].name});
  return table;
}

bool CategoryCoder::add(std::string_view name, std::vector<std::int64_t>& codes,
                        std::vector<std::string>& names) {
  auto known = codes_.find(name);
  const bool is_new = known == codes_.end() && !name.empty();
  if (is_new) {
    known = codes_.emplace(name, std::ssize(names)).first;
    names.emplace_back(name);
  }
  codes.push_back(name.empty() ? -1 : known->second);
  return is_new;
}

void CategoryCoder::append(const std::vector<std::int64_t>& its_codes,
                           const std::vector<std::string>& its_names,
                           std::vector<std::int64_t>& codes, std::vector<std::string>& names) {
  std::vector<std::int64_t> recoded{-1};
  for (const std::string& name : its_names) add(name, recoded, names);
  for (const std::int64_t code : its_codes) codes.push_back(recoded[code + 1]);
}

}  // namespace cortimap::formats

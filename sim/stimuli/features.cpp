#include "sim/stimuli/features.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"

namespace cortimap {
namespace {

/// The table's values as these features. One that it has no column for is missing throughout.
Matrix assembled(const Table& table, const std::vector<std::string>& features,
                 const std::vector<std::string>& sources) {
  require_memory(
      sizeof(float) * static_cast<double>(table.values.rows) * static_cast<double>(features.size()),
      "the table");
  Matrix values(table.values.rows, std::ssize(features));
  for (Index f = 0; f < values.columns; ++f) {
    const Index column = table.find_feature(features[f]);
    const Categories* categories = features[f] == sources[f] ? nullptr : table.extra(sources[f]);
    const std::string_view value =
        std::string_view(features[f]).substr(std::min(sources[f].size() + 1, features[f].size()));
    for (Index i = 0; i < values.rows; ++i) {
      values(i, f) = column >= 0 ? table.values(i, column) : missing;
      if (categories != nullptr && categories->codes[i] >= 0)
        values(i, f) = categories->names[categories->codes[i]] == value ? 1 : 0;
    }
  }
  return values;
}

}  // namespace

std::vector<std::string> add_one_hot_features(Table& table,
                                              const std::vector<std::string>& columns) {
  constexpr std::size_t most_values = 10'000;
  std::vector<std::string> features = table.feature_names;
  std::vector<std::string> sources = features;
  if (columns.empty()) return sources;
  for (const std::string& column : columns) {
    const Categories& categories = *table.extra(column);
    if (categories.names.size() > most_values) {
      throw Error("the column '{}' has {} values, and a one-hot column may have {}", column,
                  categories.names.size(), most_values);
    }
    for (const std::string& value : categories.names) {
      features.push_back(fmt::format("{}={}", categories.column, value));
      sources.push_back(categories.column);
    }
  }
  table.values = assembled(table, features, sources);
  table.feature_names = std::move(features);
  table.image.clear();
  return sources;
}

Table read_features(const Path& path, const std::vector<std::string>& features,
                    const std::vector<std::string>& sources, ColumnChoice choice,
                    const HeldTable* held) {
  choice.columns.clear();
  for (std::size_t f = 0; f < features.size(); ++f) {
    std::vector<std::string>& list = features[f] == sources[f] ? choice.columns : choice.extras;
    if (&list == &choice.columns || std::ranges::count(list, sources[f]) == 0)
      list.push_back(sources[f]);
  }
  choice.may_match_in_order = choice.columns == features;
  Table table = read_table(path, choice, held);
  if (choice.columns != features || table.feature_names.size() != features.size())
    table.values = assembled(table, features, sources);
  table.feature_names = features;
  return table;
}

void require_positive(const Table& table, const Scaling& scaling, const Path& path) {
  for (const Index f : scaling.logarithmic) {
    for (Index i = 0; i < table.values.rows; ++i) {
      if (!(table.values(i, f) <= 0)) continue;
      throw Error("{}: sample {} has {} in the column '{}', which has no logarithm", path.string(),
                  i + 1, table.values(i, f), table.feature_names[f]);
    }
  }
}

}  // namespace cortimap

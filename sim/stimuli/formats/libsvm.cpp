#include "sim/stimuli/formats/libsvm.hpp"

#include <algorithm>
#include <charconv>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/formats/row_reader.hpp"
#include "sim/stimuli/formats/table_builder.hpp"

namespace cortimap::formats {
namespace {

std::optional<Index> whole_number(std::string_view text) {
  Index number = -1;
  const char* stop = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return number >= 0 && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The index of a token such as "3:0.5".
std::optional<Index> index_of(std::string_view token) {
  const std::size_t colon = token.find(':');
  if (colon == std::string_view::npos || !parse_number(token.substr(colon + 1), DecimalMark::point))
    return {};
  return whole_number(token.substr(0, colon));
}

/// Calls `use(label, pairs, line)` for each sample. The label may be empty.
template <class Use>
void for_each_sample(const Path& path, const Use& use) {
  std::vector<std::pair<Index, std::string_view>> pairs;
  for (RowReader reader(path, spaces); reader.next();) {
    if (reader.starts_with('#')) continue;
    std::span<const std::string_view> tokens = reader.cells();
    const bool has_label = tokens.front().find(':') == std::string_view::npos;
    pairs.clear();
    for (const std::string_view token : tokens.subspan(has_label ? 1 : 0)) {
      if (token.starts_with('#')) break;
      const std::optional<Index> index = index_of(token);
      if (!index || (!pairs.empty() && *index <= pairs.back().first)) {
        throw Error("{}:{}: {} is not index:value, with an index above the one before",
                    path.string(), reader.line(), excerpt(token));
      }
      pairs.emplace_back(*index, token.substr(token.find(':') + 1));
    }
    use(has_label ? tokens.front() : "", pairs, reader.line());
  }
}

}  // namespace

bool is_libsvm(const Path& path) {
  LineReader lines(path);
  constexpr int most_lines = 20;  // a sample of zeros is only its label
  for (int seen = 0; seen < most_lines; ++seen) {
    const std::optional<std::string_view> line = lines.next();
    if (!line) break;
    if (line->starts_with('#')) continue;
    const std::vector<std::string> tokens = words_of(*line);
    if (tokens.size() > 1)
      return (index_of(tokens[0]) || parse_number(tokens[0])) && index_of(tokens[1]);
  }
  return false;
}

Table read_libsvm(const Path& path, const ColumnChoice& choice) {
  Index rows = 0;
  Index first = 1;
  Index last = 0;
  bool has_labels = false;
  for_each_sample(path, [&](std::string_view label, const auto& pairs, Index) {
    ++rows;
    has_labels = has_labels || !label.empty();
    if (pairs.empty()) return;
    first = std::min(first, pairs.front().first);
    last = std::max(last, pairs.back().first);
  });
  // A column that is asked for and never listed is all zeros.
  for (const std::string& name : choice.columns) {
    first = std::min(first, whole_number(name).value_or(first));
    last = std::max(last, whole_number(name).value_or(last));
  }
  // Every column up to the last is stored and learnt, so one stray index could cost hours.
  constexpr Index highest_index = 1'000'000;
  if (last > highest_index)
    throw Error("{}: has the index {}, and the limit is {}", path.string(), last, highest_index);
  require_memory(
      static_cast<double>(last) * (sizeof(float) * static_cast<double>(rows) + 2 * sizeof(Column)),
      path.string());

  std::vector<Column> columns;
  for (Index index = first; index <= last; ++index) columns.push_back({std::to_string(index)});
  if (has_labels) columns.push_back({"label", ColumnKind::text, "it labels the samples"});
  TableBuilder builder(path, columns, select_columns(path, columns, choice), rows,
                       DecimalMark::point);
  Cells cells(columns.size());
  for_each_sample(path, [&](std::string_view label, const auto& pairs, Index line) {
    std::ranges::fill(cells, "0");
    for (const auto& [index, value] : pairs) cells[index - first] = value;
    // "+1", "1" and "1.0" are one class.
    const std::optional<double> number = parse_number(label, DecimalMark::point);
    const std::string name =
        number && !label.empty() ? fmt::format("{}", *number) : std::string(label);
    if (has_labels) cells.back() = name;
    builder.add_row(cells, line);
  });
  return std::move(builder).finish();
}

}  // namespace cortimap::formats

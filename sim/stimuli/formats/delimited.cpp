#include "sim/stimuli/formats/delimited.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/error.hpp"
#include "sim/stimuli/formats/layout.hpp"
#include "sim/stimuli/formats/row_reader.hpp"
#include "sim/stimuli/formats/table_builder.hpp"

namespace cortimap::formats {
namespace {

/// Calls `use(cells, line)` on each row of data.
template <class Use>
void for_each_row(const Path& path, const Layout& layout, const Use& use) {
  const Index width = std::ssize(layout.columns);
  RowReader rows(path, layout.separator, layout.first_data_line);
  while (rows.next()) {
    const Cells& cells = rows.cells();
    const bool fits = std::ssize(cells) >= width &&
                      std::all_of(cells.begin() + width, cells.end(),
                                  [](std::string_view cell) { return cell.empty(); });
    // "#" can also be a label, so a row that starts with it is a comment only if it is not data.
    const auto is_number = [](std::string_view cell) { return kind_of(cell) == CellKind::number; };
    if (rows.starts_with('#') && (!fits || std::ranges::none_of(cells, is_number))) continue;
    if (!fits) {
      throw Error("{}:{}: the row has {} cells, but the table has {} columns", path.string(),
                  rows.line(), cells.size(), width);
    }
    use(cells, rows.line());
  }
}

/// What one column has been seen to hold.
struct Tally {
  Index numbers = 0;
  Index words = 0;
  Index points = 0;  ///< numbers that prove their decimal mark
  Index commas = 0;
  std::string first_word;
  Index first_word_line = 0;
  bool has_other_words = false;

  /// Whether the cell can be passed over, as it is unlikely to change the verdict and reading it
  /// will bring out any fault.
  bool is_settled(std::string_view cell) const {
    constexpr Index ample = 1000;
    if (numbers < words + ample) return false;
    return points + commas > 0 ||
           std::ranges::none_of(cell, [](char letter) { return letter == '.' || letter == ','; });
  }

  void add(std::string_view cell, Index line) {
    const CellKind kind = kind_of(cell);
    if (kind == CellKind::blank) return;
    if (kind != CellKind::word) {
      ++numbers;
      const auto mark = kind == CellKind::number ? mark_proved_by(cell) : DecimalMark::unsettled;
      points += mark == DecimalMark::point ? 1 : 0;
      commas += mark == DecimalMark::comma ? 1 : 0;
    } else if (words++ == 0) {
      first_word = cell;
      first_word_line = line;
    } else if (cell != first_word) {
      has_other_words = true;
    }
  }

  /// Words among numbers are strays where they are the fewer, or are all one word such as "?".
  ColumnKind verdict() const {
    if (numbers == 0) return words == 0 ? ColumnKind::empty : ColumnKind::text;
    return words > numbers && has_other_words ? ColumnKind::text : ColumnKind::numbers;
  }
};

std::optional<DecimalMark> mark_proved_in(const std::vector<Tally>& tallies,
                                          const std::vector<Index>& columns) {
  Index points = 0;
  Index commas = 0;
  for (const Index i : columns) {
    if (tallies[i].verdict() != ColumnKind::numbers) continue;
    points += tallies[i].points;
    commas += tallies[i].commas;
  }
  if (points + commas == 0) return {};
  return commas > points ? DecimalMark::comma : DecimalMark::point;
}

DecimalMark decimal_mark(const std::vector<Tally>& tallies, const Selection& selection,
                         char separator) {
  if (const auto mark = mark_proved_in(tallies, selection.features)) return *mark;
  std::vector<Index> all(tallies.size());
  std::iota(all.begin(), all.end(), 0);
  const std::optional<DecimalMark> elsewhere = mark_proved_in(tallies, all);
  // Semicolons come from the countries where "1.234" is over a thousand.
  if (separator == ';') return elsewhere.value_or(DecimalMark::unsettled);
  return separator == ',' ? DecimalMark::point : elsewhere.value_or(DecimalMark::point);
}

}  // namespace

Table read_delimited(const Path& path, const ColumnChoice& choice) {
  const Layout layout = find_layout(path);
  std::vector<Column> columns = layout.columns;

  std::vector<Tally> tallies(columns.size());
  Index rows = 0;
  for_each_row(path, layout, [&](const Cells& cells, Index line) {
    ++rows;
    for (std::size_t i = 0; i < tallies.size(); ++i) {
      if (!tallies[i].is_settled(cells[i])) tallies[i].add(cells[i], line);
    }
  });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].kind != ColumnKind::row_names) columns[i].kind = tallies[i].verdict();
    if (columns[i].kind != ColumnKind::text) continue;
    columns[i].first_word =
        fmt::format("line {} has {}", tallies[i].first_word_line, excerpt(tallies[i].first_word));
  }

  const Selection selection = select_columns(path, columns, choice);
  TableBuilder builder(path, std::move(columns), selection, rows,
                       decimal_mark(tallies, selection, layout.separator));
  for_each_row(path, layout, [&](const Cells& cells, Index line) { builder.add_row(cells, line); });
  return std::move(builder).finish();
}

}  // namespace cortimap::formats

#include "sim/stimuli/formats/esom.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/formats/row_reader.hpp"
#include "sim/stimuli/formats/table_builder.hpp"

namespace cortimap::formats {
namespace {

using Words = std::vector<std::string>;

struct EsomSurvey {
  std::vector<Words> header;
  Index rows = 0;
  Index width = 0;
};

bool is_data(const RowReader& reader) {
  return !reader.starts_with('%') && !reader.starts_with('#');
}

EsomSurvey survey_esom(const Path& path) {
  EsomSurvey survey;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::string_view text = trim(*line);
    if (text.empty() || text.starts_with('#')) continue;
    if (!text.starts_with('%')) {
      if (survey.rows++ == 0) survey.width = std::ssize(words_of(text));
      continue;
    }
    // Names may hold spaces where tabs part them.
    const std::string_view fields = trim(text.substr(1));
    survey.header.push_back(fields.find('\t') == std::string_view::npos ? words_of(fields)
                                                                        : split(fields, '\t'));
  }
  if (survey.rows == 0) throw Error("{}: has a header but no rows", path.string());
  return survey;
}

/// Zero for anything but a count.
Index count_in(const std::string& word) {
  const double number = parse_number(trim(word), DecimalMark::point).value_or(0);
  return number > 0 && number < 1e15 ? static_cast<Index>(number) : 0;
}

/// An .lrn types its columns: 9 is the key, 1 data, 3 the class and 0 to be ignored.
std::vector<Column> columns_of(const Path& path, const EsomSurvey& survey) {
  const bool is_typed = survey.header.size() >= 3 && survey.header.front().size() == 1;
  if (!is_typed) return numbered_columns(survey.width);
  const Words& types = survey.header[2];
  std::vector<Column> columns = numbered_columns(std::ssize(types));
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (survey.header.size() > 3 && survey.header[3].size() == types.size())
      columns[i].name = trim(survey.header[3][i]);
    const Index type = count_in(types[i]);
    if (type == 3) columns[i] = {columns[i].name, ColumnKind::text, "its type is 3, a class"};
    if (type != 1 && type != 3) columns[i].kind = ColumnKind::row_names;
  }
  if (const Index promised = count_in(survey.header[0][0]); promised != survey.rows) {
    throw Error("{}: has {} rows, but its header says {}", path.string(), survey.rows, promised);
  }
  return columns;
}

Table read_rows(const Path& path, const EsomSurvey& survey, const ColumnChoice& choice) {
  const std::vector<Column> columns = columns_of(path, survey);
  TableBuilder builder(path, columns, select_columns(path, columns, choice), survey.rows,
                       DecimalMark::point);
  for (RowReader reader(path, spaces); reader.next();) {
    if (!is_data(reader)) continue;
    if (reader.cells().size() != columns.size()) {
      throw Error("{}:{}: the row has {} values, but there are {} columns", path.string(),
                  reader.line(), reader.cells().size(), columns.size());
    }
    builder.add_row(reader.cells(), reader.line());
  }
  Table table = std::move(builder).finish();
  if (table.values.rows != survey.rows)
    throw Error("{}: has quotes that join or empty its rows; remove them", path.string());
  return table;
}

}  // namespace

bool is_esom(const Path& path) {
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    if (trim(*line).empty() || line->starts_with('#')) continue;
    if (!line->starts_with('%')) return false;
    const Words sizes = words_of(line->substr(1));
    return !sizes.empty() && sizes.size() <= 2 && std::ranges::all_of(sizes, count_in);
  }
  return false;
}

Table read_esom(const Path& path, const ColumnChoice& choice) {
  return read_rows(path, survey_esom(path), choice);
}

StoredMap read_esom_map(const Path& path) {
  const EsomSurvey survey = survey_esom(path);
  const std::vector<Words>& header = survey.header;
  if (header.size() < 2 || header[0].size() != 2 || header[1].size() != 1) {
    throw Error("{}: is not a .wts file, which starts with %ROWS COLUMNS and %FEATURES",
                path.string());
  }
  const std::vector<Index> shape{count_in(header[0][0]), count_in(header[0][1])};
  if (survey.rows % shape[0] != 0 || survey.rows / shape[0] != shape[1] ||
      survey.width != count_in(header[1][0])) {
    throw Error("{}: has {} vectors of {} values, but its header says {} x {} of {}", path.string(),
                survey.rows, survey.width, shape[0], shape[1], header[1][0]);
  }
  return {read_rows(path, survey, {}).values, shape};
}

}  // namespace cortimap::formats

#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "sim/core/text.hpp"

namespace cortimap::drawing {

/// The shortest digits that give the number back; nothing for NaN.
template <class Real>
std::string csv_number(Real number) {
  return std::isnan(number) ? "" : fmt::format("{}", number);
}

class CsvTable {
 public:
  explicit CsvTable(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  const std::vector<std::string>& columns() const { return columns_; }
  /// Each cell comes from `csv_cell` or `csv_number`.
  void add(const std::vector<std::string>& cells) { rows_.push_back(join(cells, ",")); }
  /// Adds the rows of a table that lacks the first columns, behind `cells`.
  void add_behind(const std::vector<std::string>& cells, const CsvTable& rest) {
    const std::string front = join(cells, ",") + ',';
    for (const std::string& row : rest.rows_) rows_.push_back(front + row);
  }

  std::string text() const {
    std::vector<std::string> header = columns_;
    for (std::string& name : header) name = csv_cell(name);
    return join(header, ",") + '\n' + join(rows_, "\n") + '\n';
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::string> rows_;
};

}  // namespace cortimap::drawing

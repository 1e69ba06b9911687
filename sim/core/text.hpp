#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cortimap {

/// The end of an error message about an unknown name: "; did you mean 'rate'?" where one of the
/// known names is close, and otherwise a list of them.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Keeps empty parts.
std::vector<std::string> split(std::string_view text, char separator);
/// The runs of characters between white space.
std::vector<std::string> words_of(std::string_view text);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Lines that fit a terminal, each with the prefix and a newline.
std::string wrapped(std::string_view text, std::string_view prefix);

/// A table for a terminal, with two spaces between its columns.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// "350,000"
std::string with_commas(std::int64_t number);
/// Four significant digits; "undefined" for NaN.
std::string rounded(double number);

/// Quoted, where needed, for pasting into a shell.
std::string shell_word(std::string_view text);
/// A cell of a CSV file: quoted where needed, and never something that a spreadsheet would run.
std::string csv_cell(std::string_view text);

}  // namespace cortimap

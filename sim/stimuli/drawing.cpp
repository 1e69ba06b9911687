#include "sim/stimuli/drawing.hpp"

#include <algorithm>

#include "sim/config/value.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

std::vector<float> Drawing::pixels(const std::string& key) const {
  std::vector<float> values;
  for (const char cell : cells) {
    if (cell != '#' && cell != '.') {
      throw ParameterError(key, "is drawn with '#' and '.', but has '{}'", cell);
    }
    values.push_back(cell == '#' ? 1 : 0);
  }
  return values;
}

std::vector<Drawing> read_drawings(std::string_view text, const std::string& key) {
  if (std::ranges::any_of(text, [](char cell) { return static_cast<unsigned char>(cell) > 127; })) {
    throw ParameterError(key, "must be drawn with ASCII characters");
  }
  std::vector<Drawing> drawings;
  std::size_t band = 0;  // its first drawing
  Index line_number = 0;
  for (const std::string& line : split(text, '\n')) {
    ++line_number;
    const std::vector<std::string> pieces = words_of(line);
    if (pieces.empty()) band = drawings.size();
    if (band == drawings.size()) drawings.resize(band + pieces.size());
    if (pieces.size() != drawings.size() - band) {
      throw ParameterError(key, "has {} pieces in its line {}, but {} in the line above",
                           pieces.size(), line_number, drawings.size() - band);
    }
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      Drawing& drawing = drawings[band + i];
      const Index expected = drawings.front().columns;
      drawing = {drawing.rows + 1, std::ssize(pieces[i]), drawing.cells + pieces[i]};
      if (expected != 0 && drawing.columns != expected) {
        throw ParameterError(key, "has a row of {} cells in its line {}, but the first has {}",
                             drawing.columns, line_number, expected);
      }
    }
  }
  if (drawings.empty()) throw ParameterError(key, "holds no drawing");
  for (const Drawing& drawing : drawings) {
    if (drawing.rows == drawings.front().rows) continue;
    throw ParameterError(key, "has drawings of {} and of {} rows", drawings.front().rows,
                         drawing.rows);
  }
  return drawings;
}

Drawing read_drawing(std::string_view text, const std::string& key) {
  std::vector<Drawing> drawings = read_drawings(text, key);
  if (drawings.size() == 1) return std::move(drawings.front());
  throw ParameterError(key, "must be one drawing, with '.' and not spaces for its empty cells");
}

}  // namespace cortimap

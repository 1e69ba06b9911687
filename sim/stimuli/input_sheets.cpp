#include "sim/stimuli/input_sheets.hpp"

#include <algorithm>

#include "sim/formats/images/image.hpp"

namespace cortimap {

std::vector<InputSheet> sheets_of(const InputSpace& space) {
  if (!space.sheets.empty() || !space.is_picture_surface()) return space.sheets;
  std::vector sheets(space.channels(),
                     InputSheet{"", space.rows(), space.columns(), space.density});
  if (space.eyes() == 2) sheets.back().eye = InputSheet::Eye::right;
  return sheets;
}

InputSheet covering(const std::vector<InputSheet>& sheets) {
  InputSheet whole{.density = std::ranges::max(sheets, {}, &InputSheet::density).density};
  for (const InputSheet& sheet : sheets) {
    const auto finer = [&](Index size) {
      return std::lround(static_cast<double>(size) * whole.density / sheet.density);
    };
    whole.rows = std::max(whole.rows, finer(sheet.rows));
    whole.columns = std::max(whole.columns, finer(sheet.columns));
  }
  return whole;
}

bool has_colour(const std::vector<InputSheet>& sheets) {
  return std::ranges::count(sheets, InputSheet::Colour::grey, &InputSheet::colour) <
         std::ssize(sheets);
}

bool see_alike(const InputSheet& a, const InputSheet& b) {
  return a.rows == b.rows && a.columns == b.columns && a.density == b.density &&
         a.colour == b.colour;
}

std::vector<float> seen_by(const InputSheet& sheet, const Matrix& picture, double density) {
  const auto scaled = [&](Index size, Index least) {
    return std::max(least, std::lround(static_cast<double>(size) * sheet.density / density));
  };
  const Matrix whole =
      resampled(picture, scaled(picture.rows, sheet.rows), scaled(picture.columns, sheet.columns));
  std::vector<float> middle(sheet.rows * sheet.columns);
  for (Index i = 0; i < std::ssize(middle); ++i) {
    middle[i] = whole((whole.rows - sheet.rows) / 2 + i / sheet.columns,
                      (whole.columns - sheet.columns) / 2 + i % sheet.columns);
  }
  return middle;
}

}  // namespace cortimap

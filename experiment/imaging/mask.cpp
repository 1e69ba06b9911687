#include "experiment/imaging/mask.hpp"

#include <algorithm>

#include "experiment/imaging/named_map.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/data/table.hpp"
#include "sim/formats/images/image.hpp"

namespace cortimap {
namespace {

/// By the even-odd rule. `corners` is (corner, [x, y]).
std::vector<bool> within(const Matrix& corners, const PixelGrid& grid, const std::string& source) {
  if (corners.rows < 3 ||
      std::ranges::any_of(corners.values, [](float x) { return std::isnan(x); }))
    throw Error("{}: a polygon needs 3 corners or more, each with an x and a y", source);
  std::vector<bool> inside(grid.pixels());
  for (Index row = 0; row < grid.rows; ++row) {
    const auto y = static_cast<double>(row);
    std::vector<double> crossings;
    for (Index i = 0; i < corners.rows; ++i) {
      const auto from = corners.row(i);
      const auto to = corners.row((i + 1) % corners.rows);
      if ((from[1] > y) != (to[1] > y))
        crossings.push_back(from[0] + (y - from[1]) * (to[0] - from[0]) / (to[1] - from[1]));
    }
    std::ranges::sort(crossings);
    for (Index column = 0; column < grid.columns; ++column) {
      const auto passed =
          std::ranges::upper_bound(crossings, static_cast<double>(column)) - crossings.begin();
      inside[row * grid.columns + column] = passed % 2 == 1;
    }
  }
  return inside;
}

/// Only a table can name its columns, and so put y first.
std::optional<Matrix> corners_in_text(const Path& file) {
  const std::string extension = formats::unpacked_extension(file);
  if (extension != ".csv" && extension != ".tsv" && extension != ".txt") return {};
  Table table = read_table(file, {.wants_labels = false});
  if (table.values.columns != 2) return {};
  const std::string first = lower_case(table.feature_names.front());
  if (first.starts_with('y') || first.starts_with("row")) {
    for (Index i = 0; i < table.values.rows; ++i) std::ranges::reverse(table.values.row(i));
  }
  return std::move(table.values);
}

std::vector<bool> kept_by(const MapFiles& files, const std::string& source, const PixelGrid& grid) {
  const bool is_file = !files.held.contains(source);
  if (const auto corners = is_file ? corners_in_text(source) : std::nullopt)
    return within(*corners, grid, source);
  const bool is_picture = is_file && DatasetPath(source).dataset.empty() && is_image(source);
  const NamedMap mask =
      is_picture ? NamedMap({read_image(source)}, source) : NamedMap(files, source, {});
  if (mask.real.columns == 2 && grid.columns != 2) return within(mask.real, grid, source);
  mask.require_grid(grid, files.map);
  std::vector<bool> kept(grid.pixels());
  const std::vector<float>& values = mask.real_values("a mask");
  for (Index pixel = 0; pixel < grid.pixels(); ++pixel)
    kept[pixel] = std::abs(values[pixel]) > (is_picture ? mask.high / 2 : 0);
  return kept;
}

}  // namespace

std::vector<bool> read_mask(const MapFiles& files, const std::string& source,
                            const PixelGrid& grid) {
  std::vector<bool> kept = kept_by(files, source, grid);
  if (std::ranges::count(kept, true) == 0)
    throw Error("{}: keeps no pixel of {}", source, files.map);
  return kept;
}

}  // namespace cortimap

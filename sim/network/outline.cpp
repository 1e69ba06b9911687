#include <algorithm>

#include "sim/data/input_files.hpp"
#include "sim/formats/images/image.hpp"
#include "sim/network/sheet_parameters.hpp"

namespace cortimap {
namespace {

/// A ray to the right then crosses an odd number of sides.
bool is_in_polygon(double x, double y, const std::vector<std::vector<double>>& corners) {
  bool is_inside = false;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const std::vector<double>& a = corners[i];
    const std::vector<double>& b = corners[(i + 1) % corners.size()];
    if ((a[1] > y) != (b[1] > y) && x < std::lerp(a[0], b[0], (y - a[1]) / (b[1] - a[1])))
      is_inside = !is_inside;
  }
  return is_inside;
}

}  // namespace

void Outline::declare(const Schema& schema) {
  schema.add("outline", polygon,
             "The corners [[x, y], ...] of a polygon, outside which the sheet has no units.");
  const auto is_corner = [](const std::vector<double>& corner) { return corner.size() == 2; };
  if (polygon && (polygon->size() < 3 || !std::ranges::all_of(*polygon, is_corner)))
    schema.reject("outline", "three or more corners, as [[x, y], ...]");
  schema.add("outline_radius", radius, Range::above(0),
             "The radius of a central disc, outside which the sheet has no units.");
  schema.add("mask", mask,
             "An image that is stretched over the sheet, which has units where it is white.");
}

std::vector<Index> Outline::units_outside(const SheetGeometry& sheet, const std::string& table,
                                          Context& context) const {
  if (!polygon && !radius && !mask) return {};
  Matrix brightness;
  if (mask) {
    const auto image = context.load<Matrix>(*mask, "mask", [&] { return read_image(*mask); });
    brightness = resampled(*image, sheet.rows, sheet.columns);
  }
  // A mask of 0 and 1 is often saved as an image in which 255 would be white.
  const float half = mask ? std::ranges::max(brightness.values) / 2 : 0;
  std::vector<Index> outside;
  for (Index unit = 0; unit < sheet.units(); ++unit) {
    const double x = sheet.position(column_axis, unit % sheet.columns);
    const double y = -sheet.position(row_axis, unit / sheet.columns);
    if ((polygon && !is_in_polygon(x, y, *polygon)) || (radius && std::hypot(x, y) > *radius) ||
        (mask && brightness.values[unit] <= half))
      outside.push_back(unit);
  }
  if (std::ssize(outside) == sheet.units())
    throw ParameterError(table, "has an outline or a mask that leaves it no unit");
  return outside;
}

}  // namespace cortimap

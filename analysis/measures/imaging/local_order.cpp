#include "analysis/measures/imaging/local_order.hpp"

#include <algorithm>
#include <numbers>

#include "analysis/measures/spectrum.hpp"
#include "analysis/measures/statistics.hpp"

namespace cortimap {

std::vector<float> real_parts(const Field& field) {
  std::vector<float> parts(field.size());
  std::ranges::transform(field, parts.begin(), [](auto z) { return static_cast<float>(z.real()); });
  return parts;
}

double mean_of_real_parts(const Field& field) {
  const std::vector<float> parts = real_parts(field);
  return mean(unmasked({parts.begin(), parts.end()}));
}

Field homogeneity(Field orientation, const PixelGrid& grid, double sigma) {
  for (auto& z : orientation) z /= std::sqrt(std::norm(z));
  Field means = blurred(orientation, grid, sigma);
  for (auto& z : means) z = std::sqrt(std::norm(z));
  return means;
}

Fractures::Fractures(const Field& map, const Columns& columns, const PinwheelLayout* pinwheels)
    : turning(map.size(), undefined) {
  constexpr double fastest_smooth_turning = 3;
  Index measured = 0;
  Index fractured = 0;
  for (Index pixel = 0; pixel < columns.grid.pixels(); ++pixel) {
    const auto corners = columns.grid.corners(pixel);
    if (!corners) continue;
    const auto step_to = [&](Index other) { return std::arg(map[other] * std::conj(map[pixel])); };
    const double turns =
        std::sqrt(square(step_to((*corners)[1])) + square(step_to((*corners)[3]))) *
        columns.local_spacing[pixel] / (2 * std::numbers::pi);
    if (std::isnan(turns)) continue;
    turning[pixel] = turns;
    ++measured;
    if (turns > fastest_smooth_turning &&
        (pinwheels == nullptr || !pinwheels->is_at_pinwheel(pixel)))
      ++fractured;
  }
  share_of_area = share(fractured, measured);
}

}  // namespace cortimap

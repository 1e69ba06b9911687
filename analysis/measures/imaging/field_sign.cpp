#include "analysis/measures/imaging/field_sign.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/measures/imaging/local_order.hpp"
#include "analysis/measures/spectrum.hpp"
#include "sim/core/groups.hpp"

namespace cortimap {
namespace {

/// The sine of the angle from the gradient of the altitude to that of the azimuth.
Field sign_of(const Field& retinotopy, const PixelGrid& grid) {
  const Field smooth = blurred(retinotopy, grid, 1);
  Field sign(smooth.size());
  for (Index pixel = 0; pixel < grid.pixels(); ++pixel) {
    const auto at = [&](Index down, Index right) {
      const Index other = grid.beside(pixel, down, right);
      return smooth[other < 0 || is_masked(smooth[other]) ? pixel : other];
    };
    const auto across = at(0, 1) - at(0, -1);
    const auto down = at(1, 0) - at(-1, 0);
    const double lengths =
        std::hypot(across.real(), down.real()) * std::hypot(across.imag(), down.imag());
    const double cross = across.real() * down.imag() - down.real() * across.imag();
    sign[pixel] = lengths > 0 ? cross / lengths : 0;
    if (is_masked(smooth[pixel])) sign[pixel] = undefined;
  }
  return sign;
}

/// The pixels of each, the largest first.
std::vector<std::vector<Index>> areas_of(const std::vector<float>& sign, const PixelGrid& grid) {
  constexpr double least_sign = 0.35;
  constexpr std::size_t fewest_pixels = 100;
  const auto side = [&](Index pixel) {
    return pixel >= 0 && std::abs(sign[pixel]) > least_sign ? std::copysign(1.0, sign[pixel]) : 0;
  };
  Groups groups(grid.pixels());
  for (Index pixel = 0; pixel < grid.pixels(); ++pixel) {
    for (const Index other : {grid.beside(pixel, -1, 0), grid.beside(pixel, 0, -1)}) {
      if (side(pixel) * side(other) > 0) groups.join(other, pixel);
    }
  }
  std::vector<std::vector<Index>> areas(grid.pixels());
  for (Index pixel = 0; pixel < grid.pixels(); ++pixel) {
    if (side(pixel) != 0) areas[groups.root(pixel)].push_back(pixel);
  }
  std::erase_if(areas, [](const std::vector<Index>& area) { return area.size() < fewest_pixels; });
  std::ranges::stable_sort(areas, std::greater{}, [](const auto& area) { return area.size(); });
  return areas;
}

}  // namespace

void observe_field_sign(const Field& retinotopy, const Dimensions& dimensions, Snapshot& snapshot) {
  const PixelGrid grid{dimensions[0].size, dimensions[1].size};
  const std::vector<float> sign = real_parts(blurred(sign_of(retinotopy, grid), grid, 9));
  const auto areas = areas_of(sign, grid);
  std::vector<std::int64_t> codes(sign.size(), -1);
  std::vector<std::string> names;
  std::vector<double> sizes;
  std::vector<double> signs;
  for (const std::vector<Index>& area : areas) {
    double sum = 0;
    for (const Index pixel : area) {
      codes[pixel] = std::ssize(names);
      sum += sign[pixel];
    }
    sizes.push_back(static_cast<double>(area.size()));
    signs.push_back(sum / sizes.back());
    names.push_back(fmt::format("{}{}", names.size() + 1, sum > 0 ? "+" : "−"));
  }
  Field azimuth = retinotopy;
  for (auto& value : azimuth) value = is_masked(value) ? undefined : value.imag();
  snapshot.maps.insert(snapshot.maps.end(),
                       {{"field_sign", dimensions, sign, "visual field sign"},
                        {"altitude", dimensions, real_parts(retinotopy), "altitude"},
                        {"azimuth", dimensions, real_parts(azimuth), "azimuth"}});
  const char* const why = areas.empty() ? "no area was found" : "";
  snapshot.measures.insert(
      snapshot.measures.end(),
      {{"area_count", static_cast<double>(areas.size()), "patches of one field sign"},
       Measure{"largest_area", areas.empty() ? undefined : sizes.front(), "size of the largest",
               "square units"}
           .unless(why),
       Measure{"largest_area_sign", areas.empty() ? undefined : signs.front(),
               "its mean field sign"}
           .unless(why)});
  if (areas.empty()) return;
  const Dimension area{"area", std::ssize(areas)};
  snapshot.final.push_back({"area_names", {area}, std::move(names), "rank and sign of each area"});
  snapshot.maps.insert(snapshot.maps.end(),
                       {{"areas", dimensions, std::move(codes), "area, from 0 for the largest"},
                        {"area_pixels", {area}, std::move(sizes), "size of each area", "pixels"},
                        {"area_sign", {area}, std::move(signs), "mean field sign of each area"}});
}

}  // namespace cortimap

#include "experiment/imaging/named_map.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

NamedMap::NamedMap(PixelMap pixels, std::string source)
    : PixelMap(std::move(pixels)), name(std::move(source)) {
  find_range();
}

NamedMap::NamedMap(const MapFiles& files, const std::string& source, std::optional<Step> step)
    : NamedMap(files.held.contains(source) ? pixel_map_of(*files.held.at(source), source)
                                           : read_pixel_map(DatasetPath(source), step),
               source) {}

void NamedMap::find_range() {
  low = high = undefined;
  for (const float value : real.values) {
    low = std::fmin(low, value);
    high = std::fmax(high, value);
  }
  if (std::isnan(low)) throw Error("{}: every pixel is masked", name);
}

void NamedMap::keep(const std::vector<bool>& mask) {
  for (std::size_t pixel = 0; pixel < mask.size(); ++pixel) {
    if (!mask[pixel]) real.values[pixel] = missing;
  }
  if (!mask.empty()) find_range();
}

bool NamedMap::is_from_run() const {
  return name.find(":/maps/") != std::string::npos &&
         is_run_log(DatasetPath(DatasetPath(name).file.string()));
}

const std::vector<float>& NamedMap::real_values(const char* meaning) const {
  if (is_complex()) throw Error("{}: is complex, but {} is a real number", name, meaning);
  return real.values;
}

void NamedMap::require_grid(const PixelGrid& wanted, const std::string& other) const {
  if (real.rows == wanted.rows && real.columns == wanted.columns) return;
  throw Error("{}: has {} x {} pixels, but {} has {} x {}", name, real.rows, real.columns, other,
              wanted.rows, wanted.columns);
}

void note_mask(const NamedMap& map, std::vector<std::string>& assumptions) {
  Index pixels = 0;
  Index rows = 0;
  for (Index row = 0; row < map.real.rows; ++row) {
    const Index masked =
        std::ranges::count_if(map.real.row(row), [](float value) { return std::isnan(value); });
    pixels += masked;
    rows += masked == map.real.columns ? 1 : 0;
  }
  if (pixels == 0) return;
  assumptions.push_back(
      fmt::format("{}: {} of its {} x {} pixels are taken as masked{}", map.name,
                  with_commas(pixels), map.real.rows, map.real.columns,
                  rows > 0 ? fmt::format(", and {} of its rows wholly", rows) : ""));
}

void mask_fill(NamedMap& map, bool must_be_zero, std::vector<std::string>& assumptions) {
  std::vector<float>& values = map.real.values;
  const auto is_candidate = [&](std::size_t i) {
    return !std::isnan(values[i]) && (!map.is_complex() || map.imaginary[i] == 0);
  };
  std::vector<float> sorted;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_candidate(i)) sorted.push_back(values[i]);
  }
  std::ranges::sort(sorted);
  std::vector<std::pair<Index, float>> counts;
  for (const float value : sorted) {
    if (counts.empty() || counts.back().second != value) counts.emplace_back(0, value);
    ++counts.back().first;
  }
  std::ranges::sort(counts, std::greater{});
  constexpr std::size_t fewest_values = 32;
  if (counts.empty() || (!map.is_complex() && counts.size() < fewest_values)) return;
  const auto [count, fill] = counts.front();
  if (50 * count < std::ssize(values) || count == std::ssize(values) ||
      (must_be_zero && fill != 0) || (counts.size() > 1 && count < 10 * counts[1].first))
    return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_candidate(i) && values[i] == fill) values[i] = missing;
  }
  map.find_range();
  assumptions.push_back(fmt::format("{}: {} pixels are exactly {}, which is taken to mark a mask",
                                    map.name, with_commas(count), rounded(fill)));
}

}  // namespace cortimap

// The named maps and measures of a cortical map, which models and `analyze` share.

#include <algorithm>

#include "analysis/measures/orientation_map.hpp"
#include "analysis/measures/pinwheels.hpp"
#include "analysis/measures/ring_spectrum.hpp"
#include "analysis/measures/spectrum.hpp"
#include "analysis/measures/statistics.hpp"

namespace cortimap {
namespace {

constexpr double least_ring_fraction = 0.7;
/// Sharp borders between the eyes put a third of the power into harmonics.
constexpr double least_ocularity_ring_fraction = 0.5;

/// The column spacing in pixels by the fit, or undefined where the spectrum has no ring. White
/// noise fills a "ring" at the highest wavenumbers, and a mere gradient one at the lowest.
double spacing_of(const RingSpectrum& spectrum, const PixelGrid& grid, double least_fraction) {
  constexpr double fewest_cycles = 1.5;
  constexpr double fewest_pixels = 3.5;
  const double spacing = grid.side() / spectrum.k_fit;
  const bool has_ring = spectrum.ring_fraction > least_fraction &&
                        spectrum.k_fit >= fewest_cycles && spacing >= fewest_pixels;
  return has_ring ? spacing : undefined;
}

std::vector<double> unmasked(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

template <class Number>
std::vector<double> magnitudes(const std::vector<Number>& values) {
  std::vector<double> result(values.size());
  std::ranges::transform(values, result.begin(), [](Number value) { return std::abs(value); });
  return result;
}

/// Up to a quarter of a cycle per pixel, since a ring is a small part of the whole plane.
Array middle_of_spectrum(std::string name, const std::vector<double>& power,
                         const PixelGrid& grid) {
  const Index down = grid.rows / 4;
  const Index right = grid.columns / 4;
  std::vector<double> middle;
  for (Index row = grid.rows / 2 - down; row <= grid.rows / 2 + down; ++row) {
    const auto centre = power.begin() + row * grid.columns + grid.columns / 2;
    middle.insert(middle.end(), centre - right, centre + right + 1);
  }
  return power_array(std::move(name), middle, 2 * down + 1, 2 * right + 1);
}

void add_spectrum_maps(const std::string& of, const RingSpectrum& spectrum, const PixelGrid& grid,
                       bool has_ring, Arrays& maps) {
  const auto& [radii, values] = spectrum.profile;
  const Dimension ring{"ring", std::ssize(radii)};
  std::vector<float> curves(values.begin(), values.end());
  std::vector<float> frequencies;
  for (const double k : radii) {
    curves.push_back(has_ring && spectrum.fit ? static_cast<float>((*spectrum.fit)(k)) : missing);
    frequencies.push_back(static_cast<float>(k / grid.side()));
  }
  maps.push_back(middle_of_spectrum(of + "_spectrum", spectrum.power, grid));
  maps.push_back({of + "_ring",
                  {Dimension::labelled("curve", {"measured", "fit"}), ring},
                  std::move(curves),
                  "relative power"});
  if (find_array(maps, "ring_frequency") == nullptr) {
    maps.push_back(
        {"ring_frequency", {ring}, std::move(frequencies), "spatial frequency", "cycles per unit"});
  }
}

void observe_densities(const Pinwheels& pinwheels, const RingSpectrum& spectrum,
                       const PixelGrid& grid, std::span<const float> angles, Snapshot& snapshot) {
  constexpr double fewest_pixels = 8;
  const double spacing = spacing_of(spectrum, grid, least_ring_fraction);
  const bool is_resolved = std::round(spacing) >= fewest_pixels;
  const auto density = [&](double k) {
    return is_resolved ? pinwheels.density(grid.side() / k) : undefined;
  };
  // The edges of an open map or of a mask spread power to high wavenumbers, which moments feel.
  const bool is_seamless = pinwheels.cells_searched == grid.pixels();
  const double k_stevens =
      is_resolved ? stevens_wavenumber(angles, grid, spectrum.k_fit) : undefined;
  snapshot.measures.insert(
      snapshot.measures.end(),
      {{"pinwheel_count", static_cast<double>(pinwheels.found.size()), "pinwheels"},
       {"ring_fraction", spectrum.ring_fraction, "share of the power in the ring"},
       {"column_spacing", spacing, "column spacing, by the ring's fit", "units"},
       {"pinwheel_density", density(spectrum.k_fit),
        "pinwheels per squared spacing, by the ring's fit"},
       {"pinwheel_density_stevens", density(k_stevens),
        "pinwheels per squared spacing, by Stevens's fit"},
       {"pinwheel_density_mean_k", density(is_seamless ? spectrum.k_mean : undefined),
        "pinwheels per squared spacing, by the mean wavenumber"},
       {"pinwheel_density_rms_k", density(is_seamless ? spectrum.k_rms : undefined),
        "pinwheels per squared spacing, by the rms wavenumber"},
       {"map_quality", map_quality(density(spectrum.k_fit)),
        "nearness to pi of the density by the ring's fit"}});
  add_spectrum_maps("orientation", spectrum, grid, !std::isnan(spacing), snapshot.maps);
}

void observe_orientation(const CorticalMap& map, const Pinwheels& pinwheels,
                         const Arrays* baseline_maps, Snapshot& snapshot) {
  const std::vector<float> angles = preferences(map.orientation);
  const std::vector<double> selectivity = magnitudes(map.orientation);
  std::vector<float> signs(angles.size());
  for (const Pinwheel& pinwheel : pinwheels.found) signs[pinwheel.cell] = pinwheel.sign;
  snapshot.maps.insert(
      snapshot.maps.end(),
      {{"orientation", map.dimensions, angles, "preferred orientation", "rad"},
       {"selectivity", map.dimensions, std::vector<float>(selectivity.begin(), selectivity.end()),
        "orientation selectivity"},
       {"pinwheels", map.dimensions, std::move(signs),
        "sign of a pinwheel between this unit and the next row and column"}});

  snapshot.measures.push_back(
      {"mean_selectivity", mean(unmasked(selectivity)), "mean orientation selectivity"});
  observe_densities(pinwheels, RingSpectrum(map.orientation, map.grid()), map.grid(), angles,
                    snapshot);
  const Array* earlier = baseline_maps ? find_array(*baseline_maps, "orientation") : nullptr;
  snapshot.measures.push_back({"stability",
                               earlier ? stability_index(angles, earlier->as<float>()) : undefined,
                               "stability index, against the baseline"});
}

void observe_ocularity(const CorticalMap& map, Snapshot& snapshot) {
  const RingSpectrum spectrum({map.ocularity.begin(), map.ocularity.end()}, map.grid());
  const double spacing = spacing_of(spectrum, map.grid(), least_ocularity_ring_fraction);
  const std::string prefix = map.orientation.empty() ? "" : "ocularity_";
  snapshot.maps.push_back({"ocularity", map.dimensions, map.ocularity, "ocularity"});
  add_spectrum_maps("ocularity", spectrum, map.grid(), !std::isnan(spacing), snapshot.maps);
  snapshot.measures.insert(
      snapshot.measures.end(),
      {{"eye_selectivity", mean(unmasked(magnitudes(map.ocularity))), "mean |ocularity|"},
       {prefix + "ring_fraction", spectrum.ring_fraction,
        "share of the ocularity's power in the ring"},
       {prefix + "column_spacing", spacing, "period of the eyes' bands, by the ring's fit",
        "units"}});
}

void observe_relations(const CorticalMap& map, const Pinwheels& pinwheels, Snapshot& snapshot) {
  std::vector<double> selectivity;
  std::vector<double> monocularity;
  for (std::size_t i = 0; i < map.ocularity.size(); ++i) {
    if (is_masked(map.orientation[i]) || std::isnan(map.ocularity[i])) continue;
    selectivity.push_back(std::abs(map.orientation[i]));
    monocularity.push_back(std::abs(map.ocularity[i]));
  }
  snapshot.measures.insert(
      snapshot.measures.end(),
      {{"crossing_angle", crossing_angle(map.orientation, map.ocularity, map.grid()),
        "mean angle of iso-orientation lines to eye borders", "degrees"},
       {"pinwheel_rank", pinwheel_rank(pinwheels, map.orientation, map.ocularity, map.grid()),
        "mean rank of the pinwheels by |ocularity|"},
       {"selectivity_correlation", pearson_correlation(selectivity, monocularity),
        "correlation of orientation selectivity with |ocularity|"}});
}

}  // namespace

void observe_cortical_map(const CorticalMap& map, const Arrays* baseline_maps, Snapshot& snapshot) {
  if (map.orientation.empty()) {
    observe_ocularity(map, snapshot);
    return;
  }
  const Pinwheels pinwheels = find_pinwheels(map.orientation, map.grid());
  observe_orientation(map, pinwheels, baseline_maps, snapshot);
  if (map.ocularity.empty()) return;
  observe_ocularity(map, snapshot);
  observe_relations(map, pinwheels, snapshot);
}

}  // namespace cortimap

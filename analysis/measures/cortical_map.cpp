#include "analysis/measures/cortical_map.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/measures/column_spacing.hpp"
#include "analysis/measures/orientation_map.hpp"
#include "analysis/measures/spectrum.hpp"
#include "analysis/measures/statistics.hpp"

namespace cortimap {
namespace {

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

void observe_densities(const TrustedPinwheels& trusted, const ColumnSpacing& spacing,
                       const PixelGrid& grid, std::span<const float> angles, Snapshot& snapshot) {
  constexpr double fewest_pixels = 8;
  const RingSpectrum& spectrum = spacing.spectrum;
  const Pinwheels& pinwheels = trusted.pinwheels;
  std::string why = spacing.why_undefined.empty() ? trusted.why_no_density : spacing.why_undefined;
  if (why.empty() && std::round(spacing.pixels) < fewest_pixels)
    why = "a column spacing covers fewer than 8 pixels";
  const auto density = [&](const char* suffix, const char* estimator, double k) {
    return Measure{fmt::format("pinwheel_density{}", suffix), pinwheels.density(grid.side() / k),
                   fmt::format("pinwheels per squared spacing, by {}", estimator)}
        .unless(why);
  };
  // Noise, and the edges of an open map or of a mask, spread power to high wavenumbers.
  const auto spoils_moment = [&](double excess) {
    if (pinwheels.cells_searched < grid.pixels()) return "it needs a periodic map with no mask";
    return excess > 1.05 ? "noise or sharp edges raise that wavenumber" : "";
  };
  Measure count{"pinwheel_count", static_cast<double>(pinwheels.found.size()), "pinwheels"};
  if (trusted.is_filtered)
    count.note = "noise made extra pinwheels, so they are counted after a low-pass filter";
  const Measure by_fit = density("", "the ring's fit", spectrum.k_fit);
  const double k_stevens =
      why.empty() ? stevens_wavenumber(angles, grid, spectrum.k_fit) : undefined;
  snapshot.measures.insert(
      snapshot.measures.end(),
      {std::move(count).unless(trusted.why_no_count),
       Measure{"ring_fraction", spectrum.ring_fraction, "share of the power in the ring"}
           .undefined_if("the map is uniform"),
       Measure{"column_spacing", spacing.pixels, "column spacing, by the ring's fit", "units"}
           .unless(spacing.why_undefined),
       by_fit,
       density("_stevens", "Stevens's fit", k_stevens).undefined_if("that fit finds no peak"),
       density("_mean_k", "the mean wavenumber", spectrum.k_mean)
           .unless(spoils_moment(spectrum.k_mean_excess)),
       density("_rms_k", "the rms wavenumber", spectrum.k_rms)
           .unless(spoils_moment(spectrum.k_rms_excess)),
       Measure{"map_quality", map_quality(by_fit.value),
               "nearness to pi of the density by the ring's fit"}
           .unless(why)});
  add_spectrum_maps("orientation", spectrum, grid, !std::isnan(spacing.pixels), snapshot.maps);
}

/// Over the units that have a preference at both times.
Measure stability(const Field& orientation, const Arrays* baseline_maps) {
  const Array* earlier = baseline_maps ? find_array(*baseline_maps, "orientation") : nullptr;
  Measure measure{"stability", undefined, "stability index, against the baseline"};
  if (earlier == nullptr)
    return std::move(measure).unless("there is no earlier map to compare with");
  const Array* selectivity = find_array(*baseline_maps, "selectivity");
  std::vector<float> angles = preferences(orientation);
  for (std::size_t unit = 0; unit < angles.size(); ++unit) {
    if (!has_preference(orientation[unit]) || (selectivity && selectivity->as<float>()[unit] == 0))
      angles[unit] = missing;
  }
  measure.value = stability_index(angles, earlier->as<float>());
  return std::move(measure).undefined_if("no unit has a preference in both maps");
}

TrustedPinwheels observe_orientation(const CorticalMap& map, const ColumnSpacing& spacing,
                                     const Arrays* baseline_maps, Snapshot& snapshot) {
  TrustedPinwheels trusted(map.orientation, map.grid(), spacing.pixels, map.is_simulated);
  if (!trusted.why_no_count.empty()) trusted.pinwheels.found.clear();
  append_orientation_maps(map.orientation, map.dimensions, trusted.pinwheels, snapshot.maps);
  snapshot.measures.push_back({"mean_selectivity", mean(unmasked(magnitudes(map.orientation))),
                               "mean orientation selectivity"});
  observe_densities(trusted, spacing, map.grid(), preferences(map.orientation), snapshot);
  snapshot.measures.push_back(stability(map.orientation, baseline_maps));
  return trusted;
}

ColumnSpacing observe_ocularity(const CorticalMap& map, Snapshot& snapshot) {
  auto spacing =
      ColumnSpacing::of_ocularity({map.ocularity.begin(), map.ocularity.end()}, map.grid());
  const std::string prefix = map.orientation.empty() ? "" : "ocularity_";
  snapshot.maps.push_back({"ocularity", map.dimensions, map.ocularity, "ocularity"});
  add_spectrum_maps("ocularity", spacing.spectrum, map.grid(), !std::isnan(spacing.pixels),
                    snapshot.maps);
  snapshot.measures.insert(
      snapshot.measures.end(),
      {{"eye_selectivity", mean(unmasked(magnitudes(map.ocularity))), "mean |ocularity|"},
       Measure{prefix + "ring_fraction", spacing.spectrum.ring_fraction,
               "share of the ocularity's power in the ring"}
           .undefined_if("the map is uniform"),
       Measure{prefix + "column_spacing", spacing.pixels,
               "period of the eyes' bands, by the ring's fit", "units"}
           .unless(spacing.why_undefined)});
  return spacing;
}

void observe_relations(const CorticalMap& map, const TrustedPinwheels& trusted,
                       const ColumnSpacing& of_orientation, const ColumnSpacing& of_eyes,
                       Snapshot& snapshot) {
  std::vector<double> selectivity;
  std::vector<double> monocularity;
  for (std::size_t i = 0; i < map.ocularity.size(); ++i) {
    if (is_masked(map.orientation[i]) || std::isnan(map.ocularity[i])) continue;
    selectivity.push_back(std::abs(map.orientation[i]));
    monocularity.push_back(std::abs(map.ocularity[i]));
  }
  const auto contours = [&](const Field& field, const ColumnSpacing& spacing) {
    return map.is_simulated ? field : smoothed(field, map.grid(), spacing);
  };
  const Field z = contours(map.orientation, of_orientation);
  std::vector<float> eyes;
  for (const auto value : contours({map.ocularity.begin(), map.ocularity.end()}, of_eyes))
    eyes.push_back(static_cast<float>(value.real()));
  append_layout_relations(z, eyes, map.grid(), trusted.pinwheels, trusted.why_no_count,
                          snapshot.measures);
  snapshot.measures.push_back(Measure{"selectivity_correlation",
                                      pearson_correlation(selectivity, monocularity),
                                      "correlation of orientation selectivity with |ocularity|"}
                                  .undefined_if("one of the two is the same everywhere"));
}

}  // namespace

void append_orientation_maps(const Field& orientation, const Dimensions& dimensions,
                             const Pinwheels& pinwheels, Arrays& maps) {
  const std::vector<double> selectivity = magnitudes(orientation);
  std::vector<float> signs(orientation.size());
  for (const Pinwheel& pinwheel : pinwheels.found) signs[pinwheel.cell] = pinwheel.sign;
  maps.insert(
      maps.end(),
      {{"orientation", dimensions, preferences(orientation), "preferred orientation", "rad"},
       {"selectivity", dimensions, std::vector<float>(selectivity.begin(), selectivity.end()),
        "orientation selectivity"},
       {"pinwheels", dimensions, std::move(signs),
        "sign of a pinwheel between this unit and the next row and column"}});
}

void append_layout_relations(const Field& orientation, std::span<const float> ocularity,
                             const PixelGrid& grid, const Pinwheels& pinwheels,
                             std::string_view why_not, std::vector<Measure>& measures) {
  const bool can = why_not.empty();
  measures.push_back(Measure{"crossing_angle",
                             can ? crossing_angle(orientation, ocularity, grid) : undefined,
                             "mean angle of iso-orientation lines to eye borders", "degrees"}
                         .unless(why_not)
                         .undefined_if("no iso-orientation line meets a border between the eyes"));
  measures.push_back(Measure{
      "pinwheel_rank", can ? pinwheel_rank(pinwheels, orientation, ocularity, grid) : undefined,
      "mean rank of the pinwheels by |ocularity|"}
                         .unless(why_not)
                         .undefined_if("there are no pinwheels"));
}

Pinwheels observe_cortical_map(const CorticalMap& map, const Arrays* baseline_maps,
                               Snapshot& snapshot) {
  if (map.orientation.empty()) {
    observe_ocularity(map, snapshot);
    return {};
  }
  const auto spacing = ColumnSpacing::of_orientation(map.orientation, map.grid());
  const TrustedPinwheels trusted = observe_orientation(map, spacing, baseline_maps, snapshot);
  if (!map.ocularity.empty())
    observe_relations(map, trusted, spacing, observe_ocularity(map, snapshot), snapshot);
  return trusted.pinwheels;
}

}  // namespace cortimap

#include "experiment/imaging/measured.hpp"

#include <algorithm>

#include "analysis/measures/imaging/field_sign.hpp"
#include "analysis/measures/imaging/trend.hpp"
#include "analysis/measures/millimetres.hpp"
#include "analysis/measures/ocular_dominance.hpp"
#include "experiment/imaging/analyze_input.hpp"
#include "experiment/imaging/cell_table.hpp"
#include "experiment/imaging/method_text.hpp"
#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using Method = MapAnalysis::Method;

void add_stripe_measures(const CorticalMap& map, std::vector<Measure>& measures) {
  const Lattice lattice(
      {.shape = {map.grid().rows, map.grid().columns}, .periodic = {map.periodic}});
  const EyeStripes stripes = eye_stripes(lattice, map.ocularity);
  measures.insert(measures.end(),
                  {stripes.width_index(),
                   {"right_eye_share", stripes.right_share, "share of pixels with ocularity > 0"}});
}

/// Leaves undefined what the files do not tell.
void drop_guesses(const LoadedMap& loaded, std::vector<Measure>& measures) {
  const auto drop = [&](const std::vector<std::string>& names, const std::string& reason) {
    for (Measure& measure : measures) {
      if (std::ranges::count(names, measure.name) > 0) measure = std::move(measure).unless(reason);
    }
  };
  if (!loaded.has_selectivity)
    drop({"mean_selectivity", "selectivity_correlation"},
         "a map of angles has no selectivity; give " + spelt_option("selectivity"));
  if (!loaded.has_eye_balance) {
    drop({"eye_selectivity", "right_eye_share", "pinwheel_rank", "selectivity_correlation"},
         "the map does not show where the eyes are equal; give " + spelt_option("equal-eyes"));
  }
}

bool has_spacing(const Snapshot& snapshot) {
  return !std::isnan(snapshot.measure("column_spacing"));
}

void drop_densities(std::string_view reason, std::vector<Measure>& measures) {
  for (Measure& measure : measures) {
    if (!measure.name.starts_with("pinwheel_density") && measure.name != "map_quality") continue;
    measure.note.clear();
    measure = std::move(measure).unless(reason);
  }
}

void measure_directly(const LoadedMap& loaded, Measured& result) {
  result.pinwheels = observe_cortical_map(loaded.map, &loaded.baseline, result.snapshot);
  if (!loaded.map.ocularity.empty()) add_stripe_measures(loaded.map, result.snapshot.measures);
  result.is_direct = true;
  result.method = direct_method();
}

/// The fit to the ring finds one in some small maps of smooth noise.
void confirm_ring(const CorticalMap& map, Snapshot& snapshot) {
  const Field field =
      map.orientation.empty() ? Field(map.ocularity.begin(), map.ocularity.end()) : map.orientation;
  const RingTest ring(cleaned(field, map.grid()), map.grid());
  snapshot.measures.push_back(ring_score(ring));
  if (!map.orientation.empty() && !ring.passes() &&
      !std::isnan(snapshot.measure("pinwheel_density")))
    drop_densities("the ring in the spectrum could be chance", snapshot.measures);
}

/// A slow trend hides pinwheels. The edges of a small clean map feign a little of one.
bool has_trend(const CorticalMap& map, double spacing) {
  if (map.orientation.empty()) return false;
  const auto pixels = map.grid().pixels() - std::ranges::count_if(map.orientation, is_masked);
  const double width = std::sqrt(static_cast<double>(pixels)) / spacing;
  return trend_share(map.orientation, map.grid()) > 0.01 + 1.5 / std::pow(width, 3);
}

/// Of what the direct method found, this keeps the measures that the imaging steps do not give.
void take_imaging(Snapshot imaged, Measured& result) {
  drop_densities("only the direct method gives it", result.snapshot.measures);
  for (const Measure& measure : result.snapshot.measures) {
    if (std::ranges::count(imaged.measures, measure.name, &Measure::name) == 0)
      imaged.measures.push_back(measure);
  }
  result.snapshot = std::move(imaged);
  result.is_direct = false;
}

void measure_map(const LoadedMap& loaded, const MapAnalysis& request, Measured& result) {
  const CorticalMap& map = loaded.map;
  const bool needs_imaging =
      loaded.is_from_stack || request.spacing || request.files.mask || !loaded.direction.empty();
  Method method = request.method;
  if (method == Method::automatic && needs_imaging) method = Method::imaging;
  if (method == Method::automatic && (map.is_simulated || map.periodic)) method = Method::direct;
  if (method == Method::direct && request.spacing)
    throw Error("{} is not used by the direct method", spelt_option("spacing"));

  if (method == Method::direct || !loaded.is_from_stack || !map.ocularity.empty() ||
      !loaded.baseline.empty())
    measure_directly(loaded, result);
  if (method == Method::direct) return;
  if (method == Method::automatic && has_spacing(result.snapshot) &&
      !has_trend(map, result.snapshot.measure("column_spacing"))) {
    confirm_ring(map, result.snapshot);
    return;
  }
  Snapshot imaged;
  const ImagingResult found = observe_imaged_map(loaded, imaged);
  if (method == Method::automatic && !has_spacing(imaged)) {
    confirm_ring(map, result.snapshot);
    return;
  }
  take_imaging(std::move(imaged), result);
  result.pinwheels = found.pinwheels;
  result.method = (loaded.is_from_stack ? stack_method(request.files) : "") +
                  imaging_method(loaded, found, result.snapshot);
}

void measure_cells(const MapAnalysis& request, Measured& result) {
  MapOfCells between = observe_cells(
      read_cells(request.files, request.pixel_mm, result.assumptions), result.snapshot);
  if (request.spacing) between.imaged.evidence.spacing = *request.spacing / between.pixel;
  const ImagingResult found = observe_imaged_map(between.imaged, result.snapshot);
  result.pixel_mm = between.imaged.pixel_mm;
  if (result.pixel_mm)
    add_measures_in_mm(*result.pixel_mm, found.pinwheels, result.snapshot.measures);
  result.method = cells_method(between) + imaging_method(between.imaged, found, result.snapshot);
  // The pixels of the map between the cells mean nothing to the user.
  for (Measure& measure : result.snapshot.measures) {
    if (measure.units == "units") measure.value *= between.pixel;
  }
  result.pinwheels = found.pinwheels;
  for (Pinwheel& pinwheel : result.pinwheels.found) {
    pinwheel.row = between.origin.imag() + between.pixel * pinwheel.row;
    pinwheel.column = between.origin.real() + between.pixel * pinwheel.column;
  }
}

}  // namespace

Measured::Measured(const MapAnalysis& request) : pixel_mm(request.pixel_mm) {
  if (request.files.kind == MapFiles::Kind::cells) {
    measure_cells(request, *this);
    return;
  }
  LoadedMap loaded = load_map(request.files);
  loaded.pixel_mm = pixel_mm;
  loaded.evidence.spacing = request.spacing;
  const PixelGrid grid = loaded.map.grid();
  if (request.spacing && (*request.spacing < 4 || *request.spacing > grid.side())) {
    throw Error("{} is in pixels, so for {} it must be from 4 to {:.0f}", spelt_option("spacing"),
                request.files.map, std::floor(grid.side()));
  }
  if (loaded.retinotopy.empty()) {
    measure_map(loaded, request, *this);
    drop_guesses(loaded, snapshot.measures);
  } else {
    observe_field_sign(loaded.retinotopy, loaded.map.dimensions, snapshot);
    method = field_sign_method();
  }
  if (pixel_mm) add_measures_in_mm(*pixel_mm, pinwheels, snapshot.measures);
  has_selectivity = loaded.has_selectivity;
  periodic = loaded.map.periodic && is_direct;
  assumptions = std::move(loaded.assumptions);
}

}  // namespace cortimap

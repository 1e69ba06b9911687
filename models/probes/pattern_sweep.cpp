#include "models/probes/pattern_sweep.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/memory.hpp"

namespace cortimap {
namespace {

Lattice window_of(const SheetInfo& info, const ProbedSheet::Parameters& parameters) {
  if (!parameters.window) return info.lattice;
  const std::string key = parameters.table + "window";
  if (!info.geometry)
    throw ParameterError(key, "needs a sheet that has coordinates, as in a network");
  const SheetGeometry& sheet = *info.geometry;
  std::vector<Index> shape;
  for (const int axis : {row_axis, column_axis}) {
    const double margin = std::max((sheet.side(axis) - *parameters.window) / 2, 0.0);
    shape.push_back(sheet.size(axis) - 2 * sheet.whole_units(margin));
  }
  if (std::ranges::min(shape) < 4) throw ParameterError(key, "is less than 4 units wide");
  return shape == info.lattice.shape() ? info.lattice : Lattice({.shape = shape});
}

/// Units that are tested together, and the point on which the pattern is centred for them.
struct TestedBlock {
  std::vector<Index> units;
  std::optional<std::vector<double>> centre{};
};

/// On a periodic sheet a grating breaks at a seam, half a side from its centre. That must be
/// further from each unit of a block than its receptive field reaches, if any place is.
std::vector<TestedBlock> blocks_of(const ProbedSheet& probed, bool has_seam) {
  const Index units = probed.window.units();
  if (!has_seam || !probed.sheet.geometry) {
    std::vector<TestedBlock> whole{{std::vector<Index>(units)}};
    std::iota(whole[0].units.begin(), whole[0].units.end(), 0);
    return whole;
  }
  constexpr Index most_along_a_side = 12;
  const SheetGeometry& sheet = *probed.sheet.geometry;
  const PerAxis<Index>& size = probed.window.extent();
  PerAxis<Index> span{};
  for (const int axis : {row_axis, column_axis}) {
    span[axis] = std::max(1 + sheet.whole_units(sheet.side(axis) - 2 * probed.sheet.reach - 1e-4),
                          divide_up(size[axis], most_along_a_side));
  }
  const auto middle = [&](int axis, Index band) {
    const Index last = std::min((band + 1) * span[axis], size[axis]) - 1;
    return std::midpoint(sheet.position(axis, probed.margin(axis) + band * span[axis]),
                         sheet.position(axis, probed.margin(axis) + last));
  };
  const Index across = divide_up(size[column_axis], span[column_axis]);
  std::vector<TestedBlock> blocks(across * divide_up(size[row_axis], span[row_axis]));
  for (Index i = 0; i < std::ssize(blocks); ++i)
    blocks[i].centre = {middle(column_axis, i % across), -middle(row_axis, i / across)};
  for (Index unit = 0; unit < units; ++unit) {
    const auto [layer, row, column] = probed.window.indices(unit);
    blocks[row / span[row_axis] * across + column / span[column_axis]].units.push_back(unit);
  }
  return blocks;
}

void set_place(Scene& scene, Index axis, double value) {
  scene.position.emplace(scene.position.value_or(std::vector{0.0, 0.0}))[axis] = value;
}

}  // namespace

const std::vector<PatternFeature>& PatternFeature::all() {
  static const std::vector<PatternFeature> features{
      {"orientation", "degrees", 180,
       [](Scene& scene, double x) { scene.orientation_degrees = x; }},
      {"phase", "degrees", 360, [](Scene& scene, double x) { scene.phase_degrees = x; }},
      {"frequency", "cycles per unit", 0, [](Scene& scene, double x) { scene.frequency = x; }},
      {"contrast", "1", 0, [](Scene& scene, double x) { scene.contrast = x; }},
      {"size", "1", 0, [](Scene& scene, double x) { scene.aperture = x; }},
      {"x", "1", 0, [](Scene& scene, double x) { set_place(scene, 0, x); }},
      {"y", "1", 0, [](Scene& scene, double y) { set_place(scene, 1, y); }},
      {"disparity", "1", 0, [](Scene& scene, double x) { scene.disparity = x; }},
      {"direction", "degrees", 360, [](Scene& scene, double x) { scene.direction_degrees = x; }},
      {"speed", "units per step", 0, [](Scene& scene, double x) { scene.speed = x; }},
      {"hue", "degrees", 360, [](Scene& scene, double x) { scene.hue = x; }},
      // -1 is the left eye alone, and 1 the right.
      {"eye", "1", 0,
       [](Scene& scene, double x) { scene.eye_activity = {(1 - x) / 2, (1 + x) / 2}; }}};
  return features;
}

const PatternFeature& PatternFeature::named(std::string_view name) {
  return *std::ranges::find(all(), name, &PatternFeature::name);
}

FeatureAxis FeatureAxis::evenly(std::string_view feature, Index count, double first) {
  FeatureAxis axis{&PatternFeature::named(feature)};
  for (Index i = 0; i < count; ++i)
    axis.values.push_back(first + axis.feature->period * share(i, count));
  return axis;
}

void ProbedSheet::Parameters::declare(const Schema& schema) {
  table = schema.dotted("sheet");
  table.resize(table.size() - std::string_view("sheet").size());
  schema.add("sheet", sheet, "The sheet whose map is measured, if not the last.");
  schema.add("window", window, Range::above(0),
             "The side of the central square that is measured, if not the whole sheet.");
  schema.choose("response", response, {"drive", "settled", "auto"},
                "A unit's response is its input from other sheets, or its activity once its "
                "threshold and the competition within its sheet have acted. With \"auto\" it is "
                "the second in a network, and else the first.");
}

Value::Entries ProbedSheet::Parameters::defaults_in(const Value& config) {
  Value::Entries defaults;
  for (const std::string key : {"sheet", "window"}) {
    if (const Value* given = config.find({"measure", key})) defaults.push_back({key, *given});
  }
  return defaults;
}

ProbedSheet::ProbedSheet(const Parameters& parameters, const Model& model)
    : request{model.sheet_index(parameters.sheet, parameters.table + "sheet"),
              parameters.response == Parameters::Reading::settled, /*heeds_lesion=*/false},
      sheet(model.sheets()[request.sheet]),
      window(window_of(sheet, parameters)) {
  // In the other models all but the winners are silent.
  if (parameters.response == Parameters::Reading::automatic)
    request.is_settled = sheet.geometry.has_value();
}

Index ProbedSheet::unit_of_sheet(Index unit) const {
  PerAxis<Index> at = window.indices(unit);
  for (int axis = 0; axis < 3; ++axis) at[axis] += margin(axis);
  return sheet.lattice.unit_at(at);
}

bool ProbedSheet::is_outside(Index unit) const {
  return std::ranges::binary_search(sheet.outside, unit_of_sheet(unit));
}

Figure ProbedSheet::under(Figure figure) const {
  figure.unit_mm = sheet.unit_mm.value_or(0);
  return on(window, std::move(figure));
}

Matrix sweep_responses(const Model& model, const ProbedSheet& probed, const Pattern& pattern,
                       Scene scene, const std::vector<FeatureAxis>& axes) {
  const auto is_speed = [](const FeatureAxis& axis) { return axis.feature->name == "speed"; };
  ResponseRequest request = probed.request;
  if (scene.changes_in_time() || std::ranges::any_of(axes, is_speed))
    request.frames = probed.sheet.frames;
  const Index frames = request.frames;
  const Index batch = std::max<Index>(64 / frames, 8);
  double combinations = 1;
  for (const FeatureAxis& axis : axes) combinations *= static_cast<double>(axis.values.size());
  require_memory(sizeof(float) * combinations * static_cast<double>(probed.window.units()),
                 fmt::format("the responses to {:.0f} test patterns", combinations));
  Matrix responses(static_cast<Index>(combinations), probed.window.units());
  const bool has_seam = pattern.surface().wraps && !scene.position;
  for (const auto& [units, centre] : blocks_of(probed, has_seam)) {
    if (centre) scene.position = centre;
    std::vector<Index> places(units.size());
    std::ranges::transform(units, places.begin(),
                           [&](Index unit) { return probed.unit_of_sheet(unit); });
    for (Index first = 0; first < responses.rows; first += batch) {
      const Index films = std::min(batch, responses.rows - first);
      Matrix stimuli(films * frames, pattern.surface().features.size);
      for (Index i = 0; i < stimuli.rows; ++i) {
        Index rest = first + i / frames;
        for (auto axis = axes.rbegin(); axis != axes.rend(); rest /= std::ssize(axis++->values))
          axis->feature->set(scene, axis->values[rest % std::ssize(axis->values)]);
        RandomStream random(0, Purpose::probe);  // a texture is the same in every combination
        pattern.draw(scene, random, stimuli.row(i), share(2 * (i % frames) + 1 - frames, 2));
      }
      const Matrix activity = model.respond(stimuli, request);
      for (Index i = 0; i < films; ++i) {
        for (std::size_t u = 0; u < units.size(); ++u)
          responses(first + i, units[u]) = activity(i, places[u]);
      }
    }
  }
  for (Index unit = 0; unit < responses.columns; ++unit) {
    if (!probed.is_outside(unit)) continue;
    for (Index i = 0; i < responses.rows; ++i) responses(i, unit) = missing;
  }
  return responses;
}

Matrix peaks_along(const Matrix& responses, const std::vector<FeatureAxis>& axes, Index axis) {
  Index stride = 1;
  for (Index later = axis + 1; later < std::ssize(axes); ++later)
    stride *= std::ssize(axes[later].values);
  Matrix peaks(std::ssize(axes[axis].values), responses.columns);
  for (Index i = 0; i < responses.rows; ++i) {
    const std::span<float> peak = peaks.row(i / stride % peaks.rows);
    std::ranges::transform(peak, responses.row(i), peak.begin(),
                           [](float a, float b) { return std::isnan(b) ? b : std::max(a, b); });
  }
  return peaks;
}

}  // namespace cortimap

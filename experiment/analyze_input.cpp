#include "experiment/analyze_input.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "analysis/figures/figure.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/pixel_map.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

using Angles = MapFiles::Angles;
using std::numbers::pi;

/// Points the files at the maps within a run log.
MapFiles within_log(MapFiles files) {
  const RunLog log(files.map);
  const auto in_log = [&](const std::string& name) {
    return log.has("maps/" + name) ? std::optional(log.path().string() + ":/maps/" + name)
                                   : std::nullopt;
  };
  files.kind = files.kind.value_or(in_log("orientation") ? MapFiles::Kind::orientation
                                                         : MapFiles::Kind::ocular_dominance);
  const bool is_orientation = files.kind == MapFiles::Kind::orientation;
  const std::string name = is_orientation ? "orientation" : "ocularity";
  const std::optional<std::string> map = in_log(name);
  if (!map) throw Error("{}: has no maps/{}", files.map, name);
  files.map = *map;
  if (is_orientation && !files.selectivity) files.selectivity = in_log("selectivity");
  if (is_orientation && !files.ocularity) files.ocularity = in_log("ocularity");
  for (const Figure& figure : figures_from_json(log.header().figures, log.path())) {
    if (figure.array == "maps/" + name && figure.periodic == std::vector{true, true})
      files.periodic = true;
  }
  return files;
}

/// A map with what messages say about it.
struct NamedMap : PixelMap {
  NamedMap(const std::string& source, std::optional<Step> step)
      : PixelMap(read_pixel_map(DatasetPath(source), step)), name(source) {
    for (const float value : real.values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
    if (std::isnan(low)) throw Error("{}: every pixel is masked", name);
  }

  bool is_complex() const { return !imaginary.empty(); }
  const std::vector<float>& real_values(const char* meaning) const {
    if (is_complex()) throw Error("{}: is complex, but {} is a real number", name, meaning);
    return real.values;
  }

  std::string name;
  double low = undefined;
  double high = undefined;
};

/// In text, a spreadsheet's spacer rows look just like masked ones, so these are pointed out.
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

/// Only values that fill most of half a turn, and no more, show their own unit.
Angles angles_of(const NamedMap& map, std::vector<std::string>& assumptions) {
  const std::string units = lower_case(map.units);
  if (units.starts_with("rad")) return Angles::radians;
  if (units.starts_with("deg")) return Angles::degrees;
  const auto fills = [&](double half_turn) {
    const double span = (map.high - map.low) / half_turn;
    return span > 0.7 && span < 1.001 && std::max(-map.low, map.high) < 1.001 * half_turn;
  };
  const std::string range = fmt::format("{}: its values run from {} to {}", map.name,
                                        rounded(map.low), rounded(map.high));
  const bool is_in_degrees = fills(180);
  if (!is_in_degrees && !fills(pi) && map.low != map.high) {
    throw Error("{}, which does not show their unit; give --angles radians, degrees or doubled",
                range);
  }
  assumptions.push_back(
      fmt::format("{}, and are taken as {}", range, is_in_degrees ? "degrees" : "radians"));
  return is_in_degrees ? Angles::degrees : Angles::radians;
}

Field orientation_of(const NamedMap& map, std::optional<Angles> stated,
                     std::vector<std::string>& assumptions) {
  const std::vector<float>& values = map.real.values;
  Field field(values.size());
  if (map.is_complex()) {
    std::ranges::transform(values, map.imaginary, field.begin(),
                           [](double x, double y) { return std::complex(x, y); });
    return field;
  }
  const Angles angles = stated ? *stated : angles_of(map, assumptions);
  double to_phase = angles == Angles::doubled ? 1 : 2;
  if (angles == Angles::degrees) to_phase *= pi / 180;
  std::ranges::transform(values, field.begin(), [&](double angle) {
    return std::complex(std::cos(to_phase * angle), std::sin(to_phase * angle));
  });
  return field;
}

std::vector<float> ocularity_of(const NamedMap& map, std::vector<std::string>& assumptions) {
  std::vector<float> values = map.real_values("ocular dominance");
  // A run's ocularity is known to be signed, even where one eye has won everywhere.
  if (map.low < 0 || map.low == map.high || map.name.ends_with(":/maps/ocularity")) return values;
  const double middle = std::midpoint(map.low, map.high);
  for (float& value : values) value -= static_cast<float>(middle);
  assumptions.push_back(
      fmt::format("{}: has no negative value, so the eyes are taken as equal at {}, the middle of "
                  "its range",
                  map.name, rounded(middle)));
  return values;
}

}  // namespace

LoadedMap load_map(const MapFiles& files) {
  if (is_run_log(DatasetPath(files.map))) return load_map(within_log(files));
  const NamedMap first(files.map, files.step);
  if (!files.kind && !first.is_complex())
    throw Error("{}: say what it holds, with --as orientation or --as ocular_dominance", files.map);
  LoadedMap loaded{{{{"row", first.real.rows}, {"column", first.real.columns}}, files.periodic}};
  note_mask(first, loaded.assumptions);
  if (files.kind == MapFiles::Kind::ocular_dominance) {
    if (files.angles || files.selectivity || files.ocularity || files.baseline)
      throw Error("--angles, --selectivity, --ocularity and --baseline need an orientation map");
    loaded.map.ocularity = ocularity_of(first, loaded.assumptions);
    return loaded;
  }

  const auto companion = [&](std::string source, const char* name_in_log,
                             std::optional<Step> step) {
    if (is_run_log(DatasetPath(source))) source += fmt::format(":/maps/{}", name_in_log);
    NamedMap other(source, step);
    if (other.real.rows == first.real.rows && other.real.columns == first.real.columns)
      return other;
    throw Error("{}: has {} x {} pixels, but {} has {} x {}", other.name, other.real.rows,
                other.real.columns, first.name, first.real.rows, first.real.columns);
  };
  Field& z = loaded.map.orientation = orientation_of(first, files.angles, loaded.assumptions);
  loaded.has_selectivity = first.is_complex() || files.selectivity;
  if (files.selectivity) {
    if (first.is_complex()) throw Error("{}: is complex, so it has its own selectivity", files.map);
    const NamedMap lengths = companion(*files.selectivity, "selectivity", files.step);
    if (lengths.low < 0) throw Error("{}: a selectivity cannot be negative", lengths.name);
    std::ranges::transform(z, lengths.real_values("selectivity"), z.begin(),
                           [](std::complex<double> unit, double length) { return unit * length; });
  }
  if (files.ocularity) {
    loaded.map.ocularity =
        ocularity_of(companion(*files.ocularity, "ocularity", files.step), loaded.assumptions);
  }
  if (files.baseline) {
    const Field other = orientation_of(companion(*files.baseline, "orientation", {}), files.angles,
                                       loaded.assumptions);
    loaded.baseline = {{"orientation", loaded.map.dimensions, preferences(other)}};
  }
  return loaded;
}

}  // namespace cortimap

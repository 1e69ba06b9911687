#include "experiment/imaging/analyze_input.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>

#include "analysis/figures/figure.hpp"
#include "analysis/measures/orientation_map.hpp"
#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"
#include "sim/formats/images/pixel_map.hpp"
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
  NamedMap(const MapFiles& files, const std::string& source, std::optional<Step> step)
      : PixelMap(files.held.contains(source) ? pixel_map_of(files.held.at(source), source)
                                             : read_pixel_map(DatasetPath(source), step)),
        name(source) {
    find_range();
  }

  void find_range() {
    low = high = undefined;
    for (const float value : real.values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
    if (std::isnan(low)) throw Error("{}: every pixel is masked", name);
  }

  bool is_from_run() const {
    return name.find(":/maps/") != std::string::npos &&
           is_run_log(DatasetPath(DatasetPath(name).file.string()));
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

/// Many programs save what lies outside the region of interest as one value, usually 0. In a map
/// whose other values hardly repeat, a value that is far commoner than any other is that fill.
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

/// The value that stands for an orientation of 180 degrees.
double half_turn_in(Angles angles) {
  return std::array{pi, 180.0, 2 * pi, 360.0, 1.0}.at(static_cast<std::size_t>(angles));
}

std::string range_of(const NamedMap& map) {
  return fmt::format("{}: its values run from {} to {}", map.name, rounded(map.low),
                     rounded(map.high));
}

/// Angles in another unit would give a plausible map of nonsense.
void require_possible(const NamedMap& map, Angles stated) {
  const double largest = std::max(-map.low, map.high) / half_turn_in(stated);
  const bool is_in_degrees = stated == Angles::degrees || stated == Angles::doubled_degrees;
  if (largest > 2.01 || (is_in_degrees && map.high > map.low && largest < 2.01 * pi / 180)) {
    throw Error("{}, which cannot be angles in {}; {}", range_of(map),
                MapFiles::angle_names()[static_cast<std::size_t>(stated)],
                is_in_degrees ? "are they radians?" : "are they degrees?");
  }
}

/// Only values that fill most of half a turn, and no more, show their own unit.
Angles angles_of(const NamedMap& map, std::vector<std::string>& assumptions) {
  const std::string units = lower_case(map.units);
  for (const Angles angles : {Angles::radians, Angles::degrees}) {
    const std::string& name = MapFiles::angle_names()[static_cast<std::size_t>(angles)];
    const double span = (map.high - map.low) / half_turn_in(angles);
    if (span > 1.001) continue;
    if (units.starts_with(name.substr(0, 3))) return angles;
    const bool fills = span > 0.7 && std::max(-map.low, map.high) < 1.001 * half_turn_in(angles);
    if (!units.starts_with("deg") && (fills || span == 0)) {
      assumptions.push_back(fmt::format("{}, and are taken as {}", range_of(map), name));
      return angles;
    }
  }
  throw Error(
      "{0}, which does not show their unit; give {1}{2}radians{2} or {2}degrees{2} for "
      "orientations, "
      "{2}doubled{2} or {2}doubled_degrees{2} for twice those, or {2}fraction{2} for 0 to 1",
      range_of(map), spelt("--angles ", "angles="), spelt("", "\""));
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
  if (stated) require_possible(map, angles);
  const double to_phase = 2 * pi / half_turn_in(angles);
  std::ranges::transform(values, field.begin(), [&](double angle) {
    return std::complex(std::cos(to_phase * angle), std::sin(to_phase * angle));
  });
  return field;
}

/// The middle of a usual scale that the values fill: a share, a percentage, bytes, or Hubel and
/// Wiesel's seven classes.
std::optional<double> middle_of_scale(const NamedMap& map) {
  const auto is_an_end = [&](float value) {
    return std::isnan(value) || value == map.low || value == map.high;
  };
  if (std::ranges::all_of(map.real.values, is_an_end)) return std::midpoint(map.low, map.high);
  for (const auto& [low, high] : {std::pair(0.0, 1.0), {1, 7}, {0, 100}, {0, 255}, {0, 65535}}) {
    if (map.low >= low && map.high <= high && map.high - map.low > 0.8 * (high - low))
      return std::midpoint(low, high);
  }
  return {};
}

void take_ocularity(NamedMap map, std::optional<double> equal_eyes, LoadedMap& loaded) {
  // A run's ocularity is known to be signed, even where one eye has won everywhere.
  if (!map.is_from_run()) mask_fill(map, true, loaded.assumptions);
  note_mask(map, loaded.assumptions);
  if (!equal_eyes && map.low >= 0 && map.low < map.high && !map.is_from_run()) {
    equal_eyes = middle_of_scale(map);
    loaded.has_eye_balance = equal_eyes.has_value();
    equal_eyes = equal_eyes.value_or(std::midpoint(map.low, map.high));
    loaded.assumptions.push_back(fmt::format(
        "{}: has no negative value, so the eyes are taken as equal at {}, the middle of its {}",
        map.name, rounded(*equal_eyes), loaded.has_eye_balance ? "scale" : "range"));
  }
  loaded.map.ocularity = map.real_values("ocular dominance");
  for (float& value : loaded.map.ocularity) value -= static_cast<float>(equal_eyes.value_or(0));
}

}  // namespace

const std::vector<std::string>& MapFiles::angle_names() {
  static const std::vector<std::string> names{"radians", "degrees", "doubled", "doubled_degrees",
                                              "fraction"};
  return names;
}

LoadedMap load_map(const MapFiles& files) {
  if (files.held.empty() && is_run_log(DatasetPath(files.map))) return load_map(within_log(files));
  NamedMap first(files, files.map, files.step);
  if (!files.kind && !first.is_complex())
    throw Error("{}: say what it holds, with --as orientation or --as ocular_dominance", files.map);
  LoadedMap loaded{{{{"row", first.real.rows}, {"column", first.real.columns}}, files.periodic}};
  loaded.map.is_simulated = first.is_from_run();
  if (files.kind == MapFiles::Kind::ocular_dominance) {
    if (files.angles || files.selectivity || files.ocularity || files.baseline)
      throw Error("--angles, --selectivity, --ocularity and --baseline need an orientation map");
    take_ocularity(first, files.equal_eyes, loaded);
    return loaded;
  }
  if (files.equal_eyes && !files.ocularity)
    throw Error("{} needs a map of ocular dominance", spelt_option("equal-eyes"));
  if (!first.is_from_run()) mask_fill(first, first.is_complex(), loaded.assumptions);
  note_mask(first, loaded.assumptions);

  const auto companion = [&](std::string source, const char* name_in_log,
                             std::optional<Step> step) {
    if (files.held.empty() && is_run_log(DatasetPath(source)))
      source += fmt::format(":/maps/{}", name_in_log);
    NamedMap other(files, source, step);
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
  if (files.ocularity)
    take_ocularity(companion(*files.ocularity, "ocularity", files.step), files.equal_eyes, loaded);
  if (files.baseline) {
    NamedMap earlier = companion(*files.baseline, "orientation", {});
    if (!earlier.is_from_run()) mask_fill(earlier, earlier.is_complex(), loaded.assumptions);
    // A run's angles are radians, whatever those of the other map are.
    const Field other = orientation_of(earlier, earlier.is_from_run() ? std::nullopt : files.angles,
                                       loaded.assumptions);
    loaded.baseline = {{"orientation", loaded.map.dimensions, preferences(other)}};
  }
  return loaded;
}

}  // namespace cortimap

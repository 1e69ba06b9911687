#include "experiment/imaging/analyze_input.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/figures/figure.hpp"
#include "analysis/measures/orientation_map.hpp"
#include "experiment/imaging/angles.hpp"
#include "experiment/imaging/contrasts.hpp"
#include "experiment/imaging/mask.hpp"
#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

using Kind = MapFiles::Kind;

/// Points the files at the maps within a run log.
MapFiles within_log(MapFiles files) {
  const RunLog log(files.map);
  const auto in_log = [&](const std::string& name) {
    return log.has("maps/" + name) ? std::optional(log.path().string() + ":/maps/" + name)
                                   : std::nullopt;
  };
  files.kind =
      files.kind.value_or(in_log("orientation") ? Kind::orientation : Kind::ocular_dominance);
  const bool is_orientation = files.kind == Kind::orientation;
  if (!is_orientation && files.kind != Kind::ocular_dominance)
    throw Error("{0}: is a run log; name one of its maps, as {0}:/maps/NAME", files.map);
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

void refuse_needless_options(const MapFiles& files, bool is_stack) {
  const Kind kind = files.kind.value_or(Kind::orientation);
  const auto refuse = [](bool is_needless, const char* option, const char* need) {
    if (is_needless) throw Error("{} needs {}", spelt_option(option), need);
  };
  if ((kind == Kind::ocular_dominance || kind == Kind::retinotopy) &&
      (files.angles || files.selectivity || files.ocularity || files.baseline))
    throw Error("--angles, --selectivity, --ocularity and --baseline need an orientation map");
  refuse(files.equal_eyes && !files.ocularity && kind != Kind::ocular_dominance, "equal-eyes",
         "a map of ocular dominance");
  refuse(files.azimuth && (is_stack || kind != Kind::retinotopy), "azimuth",
         "a map of altitudes, as retinotopy");
  refuse(files.angles && is_stack, "angles", "a map of angles, not a stack of responses");
  refuse(files.tuned_p.has_value(), "tuned-p", "a table of cells");
  refuse(files.axes && !is_stack, "axes", "a stack of responses");
  refuse(files.stimuli && !is_stack, "stimuli", "a stack of responses");
  refuse(files.darkens && !is_stack, "darkens", "a stack of responses");
}

class Loader {
 public:
  Loader(const MapFiles& files, const PixelGrid& grid) : files_(files) {
    loaded_.map = {{{"row", grid.rows}, {"column", grid.columns}}, files.periodic};
    if (files.mask) mask_ = read_mask(files, *files.mask, grid);
  }

  LoadedMap from_stack(const Responses& responses) && {
    const Kind kind = files_.kind.value_or(Kind::orientation);
    loaded_.is_from_stack = true;
    loaded_.map.is_simulated = false;
    const Contrasts contrasts(responses, files_, mask_, loaded_.assumptions);
    NamedMap first(contrasts.of_all, files_.map);
    first.keep(mask_);
    if (kind == Kind::ocular_dominance) {
      take_ocularity(first, files_.equal_eyes.value_or(0), loaded_);
    } else {
      take_first(std::move(first), kind == Kind::retinotopy ? kind : Kind::orientation);
    }
    loaded_.evidence.halves = contrasts.halves;
    loaded_.direction = contrasts.direction;
    return std::move(*this).finished();
  }

  LoadedMap from_map(NamedMap first) && {
    if (!files_.kind && !first.is_complex()) refuse_unknown_kind(files_.map);
    loaded_.map.is_simulated = first.is_from_run();
    first.keep(mask_);
    if (files_.kind == Kind::ocular_dominance) {
      take_ocularity(first, files_.equal_eyes, loaded_);
      return std::move(loaded_);
    }
    if (files_.kind == Kind::retinotopy) {
      if (!files_.azimuth)
        throw Error("{}: is one map; give the azimuth with {}, or a stack of both", first.name,
                    spelt_option("azimuth"));
      first.real_values("an altitude");
      first.imaginary = companion(*files_.azimuth, "azimuth", {}).real_values("an azimuth");
    }
    take_first(std::move(first), files_.kind.value_or(Kind::orientation));
    return std::move(*this).finished();
  }

  [[noreturn]] static void refuse_unknown_kind(const std::string& name) {
    throw Error(
        "{}: say what it holds, with --as orientation or --as ocular_dominance, or else direction, "
        "retinotopy or cells",
        name);
  }

 private:
  NamedMap companion(std::string source, const char* name_in_log, std::optional<Step> step) const {
    if (!files_.held.contains(source) && is_run_log(DatasetPath(source)))
      source += fmt::format(":/maps/{}", name_in_log);
    NamedMap other(files_, source, step);
    other.require_grid(loaded_.map.grid(), files_.map);
    other.keep(mask_);
    return other;
  }

  void take_first(NamedMap first, Kind kind) {
    if (!first.is_from_run()) mask_fill(first, first.is_complex(), loaded_.assumptions);
    note_mask(first, loaded_.assumptions);
    Field z = field_of_angles(first, kind, files_.angles, loaded_.assumptions);
    loaded_.has_selectivity = first.is_complex() || files_.selectivity;
    if (files_.selectivity) {
      if (first.is_complex())
        throw Error("{}: is complex, so it has its own selectivity", files_.map);
      const NamedMap lengths = companion(*files_.selectivity, "selectivity", files_.step);
      if (lengths.low < 0) throw Error("{}: a selectivity cannot be negative", lengths.name);
      std::ranges::transform(
          z, lengths.real_values("selectivity"), z.begin(),
          [](std::complex<double> unit, double length) { return unit * length; });
    }
    if (kind == Kind::direction) {
      loaded_.direction = z;
      for (auto& value : z) value = std::polar(1.0, 2 * std::arg(value)) * std::abs(value);
    }
    (kind == Kind::retinotopy ? loaded_.retinotopy : loaded_.map.orientation) = std::move(z);
  }

  LoadedMap finished() && {
    if (files_.ocularity)
      take_ocularity(companion(*files_.ocularity, "ocularity", files_.step), files_.equal_eyes,
                     loaded_);
    if (files_.baseline) {
      NamedMap earlier = companion(*files_.baseline, "orientation", {});
      if (!earlier.is_from_run()) mask_fill(earlier, earlier.is_complex(), loaded_.assumptions);
      // A run's angles are radians, whatever those of the other map are.
      const Field other = field_of_angles(earlier, Kind::orientation,
                                          earlier.is_from_run() ? std::nullopt : files_.angles,
                                          loaded_.assumptions);
      loaded_.baseline = {{"orientation", loaded_.map.dimensions, preferences(other)}};
    }
    // What is derived from a map shares its mask.
    const auto mask_like_map = [&](Field& field) {
      const CorticalMap& map = loaded_.map;
      for (std::size_t i = 0; i < field.size(); ++i) {
        if (is_masked(map.orientation.empty() ? map.ocularity[i] : map.orientation[i]))
          field[i] = undefined;
      }
    };
    std::ranges::for_each(loaded_.evidence.halves, mask_like_map);
    mask_like_map(loaded_.direction);
    return std::move(loaded_);
  }

  const MapFiles& files_;
  std::vector<bool> mask_;
  LoadedMap loaded_;
};

}  // namespace

LoadedMap load_map(const MapFiles& files) {
  const bool is_held = files.held.contains(files.map);
  if (!is_held && is_run_log(DatasetPath(files.map))) return load_map(within_log(files));
  const auto stack = is_held ? open_stack(files.held.at(files.map), files.map)
                             : open_stack(DatasetPath(files.map));
  refuse_needless_options(files, stack.has_value());
  if (stack) {
    if (!files.kind) Loader::refuse_unknown_kind(files.map);
    const Responses responses(*stack, files);
    return Loader(files, responses.grid).from_stack(responses);
  }
  NamedMap first(files, files.map, files.step);
  const PixelGrid grid = first.grid();
  return Loader(files, grid).from_map(std::move(first));
}

}  // namespace cortimap

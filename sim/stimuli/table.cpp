#include "sim/stimuli/table.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/error.hpp"
#include "sim/stimuli/formats/delimited.hpp"
#include "sim/stimuli/formats/logged_map.hpp"
#include "sim/stimuli/formats/npy.hpp"
#include "sim/stimuli/formats/som_pak.hpp"

namespace cortimap {
namespace {

StoredMap read_any_map(const Path& path) {
  if (formats::is_hdf5(path)) return formats::read_logged_map(path);
  if (formats::is_npy(path)) return formats::read_npy_map(path);
  if (formats::is_som_pak(path)) return formats::read_som_pak_map(path);
  throw Error("{}: is not a SOM_PAK codebook, an .npy array or a run log", path.string());
}

}  // namespace

// Binary formats are tried first, since looking for a text format refuses what is not text.
Table read_table(const Path& path, const ColumnChoice& choice) {
  if (formats::is_hdf5(path)) {
    throw Error("{}: is an HDF5 file; save the data as .npy or CSV", path.string());
  }
  if (formats::is_npy(path)) return formats::read_npy(path, choice);
  if (formats::is_som_pak(path)) return formats::read_som_pak(path, choice);
  return formats::read_delimited(path, choice);
}

StoredMap read_stored_map(const Path& path) {
  StoredMap map = read_any_map(path);
  const std::vector<float>& weights = map.weights.values;
  const auto gap = std::ranges::find_if_not(weights, [](float x) { return std::isfinite(x); });
  if (gap != weights.end()) {
    throw Error("{}: unit {} has a missing weight, and a map needs them all", path.string(),
                (gap - weights.begin()) / map.weights.columns + 1);
  }
  return map;
}

}  // namespace cortimap

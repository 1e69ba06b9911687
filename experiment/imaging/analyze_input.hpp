#pragma once

#include "analysis/measures/imaging/imaged_map.hpp"
#include "experiment/imaging/map_files.hpp"

namespace cortimap {

struct LoadedMap : ImagedMap {
  bool has_eye_balance = true;  ///< if not, the value at which the eyes are equal is a guess
  bool is_from_stack = false;
  Arrays baseline{};   ///< as `observe_cortical_map` takes it
  Field retinotopy{};  ///< altitude + i azimuth, in place of the other maps
  std::vector<std::string> assumptions{};
};

/// Any kind but cells.
LoadedMap load_map(const MapFiles& files);

}  // namespace cortimap

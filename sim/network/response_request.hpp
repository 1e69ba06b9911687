#pragma once

#include "sim/core/types.hpp"

namespace cortimap {

/// Which response of a model is wanted.
struct ResponseRequest {
  Index sheet = 0;
  bool is_settled = true;    ///< if not, the drive from other sheets, before any competition
  bool heeds_lesion = true;  ///< if not, every receptor is intact, as in a test of the map
  /// So many stimuli in a row are one film, with one response: that to its last frame. Only a sheet
  /// that remembers earlier frames takes more than 1.
  Index frames = 1;
};

}  // namespace cortimap

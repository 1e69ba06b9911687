#pragma once

#include "analysis/measures/field.hpp"
#include "experiment/imaging/map_files.hpp"
#include "sim/formats/images/pixel_map.hpp"

namespace cortimap {

/// A stack of responses, whose trials are summed as they are read.
class Responses {
 public:
  enum class Trials { all, odd, even };

  Responses(const formats::OpenArray& stack, const MapFiles& files);

  /// Over those of the trials in which the pixel has a value.
  double mean(Index stimulus, Index pixel, Trials which = Trials::all) const;

  PixelGrid grid;
  Index trials = 1;
  /// For each stimulus: its angle in degrees, or 0 and 1 for a pair; NaN for a blank.
  std::vector<double> stimuli;
  bool are_stimuli_listed = false;
  std::string description;  ///< how the stack was taken

 private:
  /// For each axis and each index along it, its share of the place in the sums.
  std::vector<std::vector<Index>> arrange(const std::vector<Index>& shape, const MapFiles& files);

  // (half of the trials, stimulus, pixel)
  std::vector<double> sums_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace cortimap

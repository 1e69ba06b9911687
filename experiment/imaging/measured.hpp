#pragma once

#include "experiment/imaging/analyze.hpp"

namespace cortimap {

/// What the method that suits the input found.
struct Measured {
  explicit Measured(const MapAnalysis& request);

  Snapshot snapshot;
  Pinwheels pinwheels;
  bool is_direct = false;
  bool has_selectivity = false;
  bool periodic = false;
  std::optional<double> pixel_mm;  ///< of the maps in the snapshot
  std::vector<std::string> assumptions;
  std::string method;
};

}  // namespace cortimap

#pragma once

#include "experiment/imaging/analyze.hpp"

namespace cortimap {

struct Animal {
  std::string name;  ///< of its file
  RunSummary summary{};
  std::string error{};  ///< why it has no measures
};

bool is_folder_of_animals(const std::string& source);

/// Measures each map in the folder that `request` names, as FOLDER or FOLDER:/DATASET.
/// NAME_mask.* is the mask of NAME.*.
std::vector<Animal> analyze_animals(const MapAnalysis& request);

/// A row for each.
std::string to_csv(const std::vector<Animal>& animals);

}  // namespace cortimap

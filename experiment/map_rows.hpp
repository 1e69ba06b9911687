#pragma once

#include <functional>
#include <optional>
#include <string>

#include "experiment/trained_map.hpp"

namespace cortimap {

struct MapRequest {
  Path data;
  std::string id;  ///< a column to pass on, if not the one that the map was trained with
  std::optional<Index> clusters;
  bool impute = false;
};

/// Places each row of a file on the map, and hands the CSV to `write` piece by piece: sample, row,
/// column and distance; then, where they apply, layer, id, outlier_percentile, label, cluster and
/// predicted_NAME for each column of weight 0; and with `impute` the features, with the winner's
/// weight for each gap. A map with a front end has its extras, such as time, in place of id.
void map_rows(const TrainedMap& map, const MapRequest& request,
              const std::function<void(std::string_view)>& write);

}  // namespace cortimap

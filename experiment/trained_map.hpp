#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/measures/labelling.hpp"
#include "models/front_ends.hpp"
#include "sim/stimuli/data_source.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {

/// A Kohonen map as its log last kept it, with all that it takes to place new rows on it. It needs
/// neither the model nor its input files.
struct TrainedMap {
  Path log;
  DataSource source;  ///< as the config gives it; with no path if the stimuli were generated
  std::vector<std::string> features;
  std::vector<std::string> sources;  ///< see features.hpp
  Scaling scaling;
  Matrix weights;  ///< in the data's own units
  Codebook codebook;

  // Each is empty where the log has none.
  Labels labels;
  std::vector<std::string> label_names;
  std::vector<std::int64_t> hits;
  std::vector<double> distance_quantiles;
  Labels final_clusters;

  // Both are null unless the map reads its files through a front end.
  const FrontEndKind* front_end_kind = nullptr;
  std::shared_ptr<const FrontEnd> front_end;

  /// At a step whose state the log keeps, or with none the last.
  static TrainedMap read(const RunLog& log, std::optional<Step> wanted = {});

  const Lattice& lattice() const { return codebook.lattice(); }
  std::string label_of(Index unit) const;
  /// By Ward's method; empty for no count.
  Labels clusters(std::optional<Index> count) const;
};

}  // namespace cortimap

#pragma once

#include <string>
#include <vector>

#include "sim/core/array.hpp"
#include "sim/storage/hdf5_reader.hpp"
#include "sim/storage/run_header.hpp"

namespace cortimap {

/// The committed part of a run log, whether its run is complete, still going or was killed.
/// Arrays are named by their path, such as "maps/ocularity". It may be shared between threads.
class RunLog {
 public:
  explicit RunLog(const Path& path);

  const Path& path() const { return file_.path(); }
  const RunHeader& header() const { return header_; }
  bool is_complete() const { return steps_.back() == header_.steps; }

  /// The steps of the snapshots; never empty.
  const std::vector<Step>& steps() const { return steps_; }
  /// Throws, naming the nearest ones, unless there is a snapshot at this step.
  void require_snapshot(Step step) const;
  /// The step of a state that is kept: the wanted one, or with none the last. Throws if there is
  /// none.
  Step state_step(std::optional<Step> wanted) const;
  /// The steps at which an array was recorded; empty for one under inputs/ or final/.
  std::vector<Step> steps_of(const std::string& array) const;

  bool has(const std::string& array) const { return file_.has(array); }
  /// The array as it was last recorded at or before `step`, without its time dimension.
  Array read(const std::string& array, Step step) const;

  /// Those in a group and its subgroups, relative to it. A group that is absent has none.
  std::vector<std::string> arrays_in(const std::string& group) const;

  std::vector<std::string> measure_names() const { return arrays_in("measures"); }
  /// A measure at every snapshot.
  Array series(const std::string& measure) const;
  /// The measures of the last snapshot at or before `step`.
  std::vector<Measure> measures(Step step) const;
  /// All that was recorded at one of `steps()`, under the names that the model gave it.
  Snapshot snapshot(Step step) const;

 private:
  Arrays read_group(const std::string& group, Step step) const;

  hdf5::Reader file_;
  RunHeader header_;
  std::vector<Step> steps_;
  std::vector<Step> state_steps_;
};

}  // namespace cortimap

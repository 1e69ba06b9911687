#pragma once

#include <string>
#include <vector>

#include "experiment/sweep/grid.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// The last measures of every run of a sweep.
struct SweepResults {
  struct Run {
    std::vector<Measure> measures;  ///< empty unless it finished
    std::string problem;            ///< why it did not
    bool was_finished = false;      ///< before this sweep started
  };

  Path folder;
  SweepGrid grid;
  std::vector<Run> runs;  ///< by condition, then by seed

  static SweepResults read(const Path& folder);

  Path log(Index run) const { return folder / grid.log_name(run); }
  /// Those of all runs, each once, without values.
  std::vector<Measure> measures() const;
  /// From the finished seeds in which the measure is defined.
  std::vector<double> values(Index condition, const std::string& measure) const;
  std::string problem_of(Index run) const;
  /// One line for each unfinished run.
  std::vector<std::string> problems() const;

  Path summary() const { return folder / "summary.csv"; }
  /// A row for each run: the varied keys, the seed, and its measures, which are empty unless it
  /// finished.
  void write_summary() const;
  /// A row for each condition and measure, with the mean and its 95% interval.
  std::vector<std::vector<std::string>> table() const;
  std::string to_json() const;
};

}  // namespace cortimap

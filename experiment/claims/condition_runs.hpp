#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "experiment/claims/claim.hpp"
#include "experiment/run.hpp"

namespace cortimap {

/// One condition, run with as many seeds and observed at as many steps as any claim needs.
class ConditionRuns {
 public:
  /// The first seed writes `log`, for pictures. The others write nothing.
  ConditionRuns(Value config, std::shared_ptr<InputFiles> files, Path log);

  const Experiment& experiment() const { return experiment_; }
  const Path& log() const { return log_; }
  Index seeds() const { return std::ssize(results_); }
  /// An input file that is not there, or nothing.
  Path absent_input() const;

  /// Before the runs. Throws if the model cannot be built or lacks the measure.
  void require(const Reading& reading, Index seeds, const Location& where);

  /// Different seeds may run at once.
  void run_seed(Index index, const RunControl& control);

  /// After the runs: why one of them failed, or nothing.
  std::string failure() const;
  std::vector<double> values(const Reading& reading, Index seeds) const;

 private:
  struct Result {
    std::map<Step, Snapshot> snapshots;  ///< only their measures
    std::string failure;
  };

  std::vector<Step> steps_for(const Reading& reading) const;

  Value config_;
  std::shared_ptr<InputFiles> files_;
  Path log_;
  Experiment experiment_;
  std::vector<std::string> measure_names_;
  std::set<Step> steps_;
  std::vector<Result> results_;
};

}  // namespace cortimap

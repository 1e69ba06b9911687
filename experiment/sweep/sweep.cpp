#include "experiment/sweep/sweep.hpp"

#include <algorithm>
#include <map>

#include "experiment/simulation.hpp"

namespace cortimap {
namespace {

class Sweep {
 public:
  explicit Sweep(const SweepRequest& request)
      : request_(&request), results_{request.folder, {.seeds = request.seeds}} {
    SweepGrid& grid = results_.grid;
    for (const std::string& variation : request.variations) grid.add_axis(variation);
    Value config = request.config;
    for (const char* unused : {"claim", "condition"}) config.erase(unused);
    for (Index condition = 0; condition < grid.conditions(); ++condition) {
      const Value varied = grid.configured(config, condition);
      configs_.push_back(request.parent ? request.parent->branch(varied) : varied);
      const Settings settings = Experiment(configs_.back()).settings();
      grid.title = settings.title;
      grid.first_seed = settings.seed;
    }
    results_.runs.resize(grid.runs(), {.problem = "not started"});
    require_a_sound_condition();
  }

  SweepResults run_all(const BatchControl& control) {
    if (!request_->replace) take_stock();
    write_file(SweepGrid::path_in(results_.folder), results_.grid.to_toml());
    run_batch(results_.grid.runs(), control,
              [&](Index i, const RunControl& each) { run_one(i, each); });
    write_file(results_.folder / "summary.csv", results_.to_csv());
    return std::move(results_);
  }

 private:
  Experiment experiment(Index run) const {
    Value config = configs_[run / results_.grid.seeds];
    config.set({"seed"}, {results_.grid.first_seed + run % results_.grid.seeds});
    return Experiment(std::move(config), files_);
  }

  /// A mistake that every condition shares is bad input, not a thousand failed runs.
  void require_a_sound_condition() const {
    for (Index condition = results_.grid.conditions() - 1;; --condition) {
      try {
        const Experiment first_seed = experiment(condition * results_.grid.seeds);
        const Simulation simulation(first_seed);
        return;
      } catch (const Error&) {
        if (condition == 0) throw;
      }
    }
  }

  /// Notes the finished runs, and refuses to mix this sweep with another.
  void take_stock() {
    const Path& folder = results_.folder;
    if (!exists(SweepGrid::path_in(folder))) {
      for (const char* name : {"summary.csv", "report.html"}) require_free(folder / name, false);
    } else if (!std::ranges::equal(SweepGrid::read(folder).axes, results_.grid.axes, {},
                                   &SweepGrid::Axis::key, &SweepGrid::Axis::key)) {
      throw Error("{}: holds a sweep over other keys; choose another folder, or use --force",
                  folder.string());
    }
    for (Index i = 0; i < results_.grid.runs(); ++i) {
      // A power cut can leave a short run's log empty.
      if (exists(results_.log(i)) && is_empty(results_.log(i))) remove(results_.log(i));
      if (!exists(results_.log(i))) continue;
      const RunLog log(results_.log(i));
      if (!experiment(i).is_described_by(log.header().config, log.path()) ||
          !std::ranges::all_of(log.header().input_files,
                               [&](const InputFile& input) { return is_unchanged(input); })) {
        throw Error(
            "{}: is from another config or other data; choose another folder, or use --force",
            log.path().string());
      }
      if (log.is_complete())
        results_.runs[i] = {.measures = summarise(log).measures, .was_finished = true};
    }
  }

  bool is_unchanged(const InputFile& input) {
    const auto [known, is_new] = checksums_.try_emplace(input.name);
    if (is_new) known->second = file_checksum(input.name);
    return known->second == input.checksum;
  }

  void run_one(Index i, const RunControl& control) {
    SweepResults::Run& result = results_.runs[i];
    if (result.was_finished) return;
    const Path log = results_.log(i);
    try {
      const RunSummary summary = exists(log) && !request_->replace
                                     ? resume(log, control, files_)
                                     : run(experiment(i), log, request_->replace, control);
      result = summary.is_complete ? SweepResults::Run{summary.measures}
                                   : SweepResults::Run{.problem = "stopped"};
    } catch (const std::runtime_error& failure) {
      result.problem = failure.what();
    }
  }

  const SweepRequest* request_;
  SweepResults results_;
  std::vector<Value> configs_;  ///< for each condition
  std::shared_ptr<InputFiles> files_ = std::make_shared<InputFiles>();
  std::map<std::string, std::string> checksums_;
};

}  // namespace

SweepResults sweep(const SweepRequest& request, const BatchControl& control) {
  if (exists(request.folder) && !is_directory(request.folder)) {
    throw Error("{}: exists, and is not a folder", request.folder.string());
  }
  return Sweep(request).run_all(control);
}

}  // namespace cortimap

#include "experiment/claims/reproduce.hpp"

#include <algorithm>
#include <atomic>
#include <deque>

#include "analysis/figures/views.hpp"
#include "experiment/claims/condition_runs.hpp"
#include "experiment/claims/journal.hpp"
#include "experiment/config/config.hpp"
#include "experiment/config/shipped.hpp"
#include "experiment/report/plot.hpp"
#include "sim/core/installation.hpp"
#include "sim/core/parallel.hpp"
#include "sim/ranks/message.hpp"

namespace cortimap {
namespace {

/// A claim, and the runs behind each condition that it names.
struct Case {
  Verdict verdict;
  std::vector<std::pair<std::string, ConditionRuns*>> conditions;

  ConditionRuns& runs(const std::string& name) const {
    return *std::ranges::find(conditions, name, &decltype(conditions)::value_type::first)->second;
  }
};

/// The claim's own first, and its controls last.
std::vector<std::string> conditions_named_by(const Claim& claim) {
  std::vector<std::string> names{claim.condition};
  const auto add = [&](const std::string& name) {
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const Check& check : claim.checks) {
    for (const std::string& name :
         {check.reading.condition, check.versus.value_or(Reading{}).condition}) {
      if (std::ranges::count(claim.controls, name) == 0) add(name);
    }
  }
  std::ranges::for_each(claim.controls, add);
  return names;
}

class Reproduction {
 public:
  Reproduction(const ReproduceRequest& request, const ManyRunsControl& control)
      : request_(&request), control_(&control) {}

  void add_claims_of(const std::string& name, Value config) {
    apply_assignments(config, request_->assignments);
    const std::vector<Claim> claims = read_claims(config, request_->quick);
    if (claims.empty() && !request_->configs.empty()) throw Error("{}: has no [[claim]]", name);
    for (const Claim& claim : claims) {
      Case& added = cases_.emplace_back(Case{{.config = Path(name).stem(), .claim = claim}});
      for (const std::string& condition : conditions_named_by(claim)) {
        added.conditions.emplace_back(condition, &runs_for(config, claim, condition));
      }
      const Settings& settings = added.runs(claim.condition).experiment().settings();
      added.verdict.title = settings.title;
      added.verdict.description = settings.description;
      prepare(added);
    }
  }

  Reproduced finish() {
    const TemporaryFolder scratch;
    const Path folder =
        request_->keep_in.empty() ? scratch / "runs" : request_->keep_in / folder_name();
    Reproduced result{std::vector<Verdict>(cases_.size())};
    {
      Journal journal(folder / "finished.txt");
      result.runs_kept = run_all(folder, journal);
      parallel_for(std::ssize(cases_), [&](Index i) { result.verdicts[i] = decide(cases_[i]); });
    }
    remove_all(folder);
    return result;
  }

 private:
  /// Another build, config or input file gives another, so that nothing stale is kept.
  std::string folder_name() const {
    std::uint32_t sum = checksum(file_checksum(library_path()));
    for (const ConditionRuns* runs : in_order_) sum = checksum(runs->identity(), sum);
    return fmt::format("unfinished-claims-{:08x}", sum);
  }

  /// Gives how many runs the journal had.
  Index run_all(const Path& folder, Journal& journal) {
    struct Task {
      ConditionRuns* runs;
      Index seed_index;
      Index number;
    };
    std::vector<Task> left;
    Index count = 0;
    for (ConditionRuns* runs : in_order_) {
      runs->set_log(folder / fmt::format("{}.h5", count));
      for (Index seed = 0; seed < runs->seeds(); ++seed, ++count) {
        // A power cut can empty a short run's log, which the pictures need.
        const bool lacks_log = seed == 0 && (!exists(runs->log()) || is_empty(runs->log()));
        if (const std::vector<double>* numbers = lacks_log ? nullptr : journal.find(count)) {
          runs->take(seed, {*numbers});
        } else {
          left.push_back({runs, seed, count});
        }
      }
    }
    std::atomic<bool> was_any_stopped = false;
    const auto request = [&](Index i) { return left[i].runs->request(left[i].seed_index); };
    const auto use = [&](Index i, const Message& reply) {
      auto result = part_in<ConditionRuns::Result>(reply);
      if (!result.numbers.empty()) journal.add(left[i].number, result.numbers);
      if (result.numbers.empty() && result.failure.empty()) was_any_stopped = true;
      left[i].runs->take(left[i].seed_index, std::move(result));
    };
    run_many(ConditionRuns::job(), {std::ssize(left), request, use}, *control_);
    if (was_any_stopped || control_->is_stopped()) {
      throw RunError("stopped before every claim was checked{}",
                     request_->keep_in.empty() ? "" : "; the same command goes on");
    }
    return count - std::ssize(left);
  }

  ConditionRuns& runs_for(Value config, const Claim& claim, const std::string& condition) {
    apply_settings(config, claim.set);
    apply_assignments(config, request_->assignments);
    if (request_->first_seed) config.set({"seed"}, {*request_->first_seed});
    config = under_condition(std::move(config), condition);

    Value bare = config;
    for (const char* words : {"title", "description"}) bare.erase(words);
    const std::string identity = Experiment(bare).resolved_config();

    const auto [entry, is_new] = runs_.try_emplace(identity, std::move(config), control_->files());
    if (is_new) in_order_.push_back(&entry->second);
    return entry->second;
  }

  static void prepare(Case& added) {
    const Claim& claim = added.verdict.claim;
    for (const auto& [name, runs] : added.conditions) {
      if (const Path absent = runs->absent_input(); !absent.empty()) {
        added.verdict.reason = fmt::format("{} is absent", absent.string());
        return;
      }
    }
    std::vector<std::string> tested = claim.controls;
    tested.push_back(claim.condition);
    for (const Check& check : claim.checks) {
      for (const Reading& reading : {check.reading, check.versus.value_or(check.reading)}) {
        for (const std::string& name :
             reading.condition.empty() ? tested : std::vector{reading.condition}) {
          added.runs(name).require(reading, claim.seeds, check.where);
        }
      }
    }
  }

  Verdict decide(const Case& tested) const {
    Verdict verdict = tested.verdict;
    if (!verdict.reason.empty()) return verdict;
    for (const auto& [name, runs] : tested.conditions) {
      if (runs->failure().empty()) continue;
      verdict.result = Verdict::Result::miss;
      verdict.reason = fmt::format("in {}, {}", name, runs->failure());
      return verdict;
    }
    verdict.judge([&](const Reading& reading) {
      return tested.runs(reading.condition).values(reading, verdict.claim.seeds);
    });
    if (request_->with_pictures) verdict.picture = picture_of(tested);
    return verdict;
  }

  static std::string picture_of(const Case& tested) {
    const Claim& claim = tested.verdict.claim;
    std::deque<RunLog> logs;
    FigureViews views;
    for (const auto& [name, runs] : tested.conditions) {
      const RunLog& log = logs.emplace_back(runs->log());
      // A control may lack the figure, as a network with one layer fewer does.
      const std::vector<std::string> own = names_of(figures_of(log));
      const bool is_listed =
          !views.empty() &&
          std::ranges::count(names_of(figures_of(logs.front())), views.front().figure.name) > 0;
      if (is_listed && std::ranges::count(own, views.front().figure.name) == 0) continue;
      const Figure figure =
          find_figure(log, views.empty() ? claim.figure : views.front().figure.name);
      const bool is_control = std::ranges::count(claim.controls, name) > 0;
      views.push_back({&log, figure, log.steps().back(), (is_control ? "control: " : "") + name});
    }
    return render_views(views, FigureFormat::png, page_figure_style(std::ssize(views)));
  }

  const ReproduceRequest* request_;
  const ManyRunsControl* control_;
  std::map<std::string, ConditionRuns> runs_;  ///< by resolved config
  std::vector<ConditionRuns*> in_order_;
  std::vector<Case> cases_;
};

}  // namespace

Reproduced reproduce(const ReproduceRequest& request, const ManyRunsControl& control) {
  Reproduction reproduction(request, control);
  for (const auto& [name, config] : request.configs) reproduction.add_claims_of(name, config);
  if (request.configs.empty()) {
    for (const Path& path : shipped_configs()) reproduction.add_claims_of(path, load_config(path));
  }
  return reproduction.finish();
}

}  // namespace cortimap

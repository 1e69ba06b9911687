#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "experiment/branch.hpp"
#include "experiment/config.hpp"
#include "experiment/report.hpp"
#include "experiment/run.hpp"

namespace cortimap::cli {
namespace {

Value config_from(const Arguments& arguments) {
  Value config = load_config(arguments.operands.front());
  if (const auto parent = arguments.text("from")) {
    config.set({"seed"}, {RunLog(*parent).header().seed});  // so that its random stream goes on
  } else if (arguments.has("step")) {
    throw Error("--step goes with --from");
  }
  apply_assignments(config, arguments.all("set"));
  if (const auto seed = arguments.number<Seed>("seed", Range::at_least(0)))
    config.set({"seed"}, {*seed});
  return config;
}

std::optional<BranchPoint> branch_point_from(const Arguments& arguments) {
  const auto parent = arguments.text("from");
  if (!parent) return {};
  return BranchPoint(*parent, arguments.number<Step>("step", Range::at_least(0)));
}

int train(const Arguments& arguments, const std::function<RunSummary(const RunControl&)>& start) {
  Progress progress(arguments.has("quiet"));
  catch_interrupts();
  const RunSummary summary =
      start({[&](Step step, StepRange steps) { progress.show("step", step, steps.end); },
             [](Step) { return is_interrupted(); }});
  progress.clear();
  const std::string log = summary.log.string();
  if (!summary.is_complete) {
    throw RunError("stopped at step {}; to go on: cortimap resume {}", with_commas(summary.steps),
                   shell_word(log));
  }
  print(arguments.has("json") ? to_json(summary) : to_text(summary));
  if (!summary.seconds) {
    progress.note(log + " is already complete");
    return 0;
  }
  progress.note(fmt::format("log     {}  ({} steps in {:.3g} s)", log, with_commas(summary.steps),
                            summary.seconds->train));
  if (!arguments.has("no-report")) {
    write_report(RunLog(summary.log), report_beside(summary.log));
    progress.note("report  " + report_beside(summary.log).string());
  }
  return 0;
}

int run_config(const Arguments& arguments) {
  const Value config = config_from(arguments);
  const std::optional<BranchPoint> parent = branch_point_from(arguments);
  const Experiment experiment(parent ? parent->branch(config) : config);
  const Path log = arguments.text("output").value_or(
      fresh_output(Path(arguments.operands.front()).stem(), ".h5"));
  return train(arguments, [&](const RunControl& control) {
    return run(experiment, log, arguments.has("force"), control);
  });
}

int resume_run(const Arguments& arguments) {
  return train(arguments, [&](const RunControl& control) {
    return resume(arguments.operands.front(), control);
  });
}

}  // namespace

std::vector<Command> running_commands() {
  return {
      {"run",
       "CONFIG [options]",
       1,
       1,
       "Train the model of a config, by path or shipped name, and write its log and report",
       {{"output,o", "RUN.h5", "the log; without it, a fresh name under runs/"},
        option::set,
        {"seed", "N", "the seed, if not the config's"},
        option::from,
        option::from_step,
        option::threads,
        option::device,
        option::no_report,
        option::json,
        option::quiet,
        option::force},
       {"cortimap run goodhill",
        "cortimap run goodhill --set stimulus.eye_mixing=0 --seed 2 -o squint.h5",
        "cortimap run som --set stimulus.path=vowels.csv --set 'stimulus.columns=[\"f1\", "
        "\"f2\"]'"},
       run_config},
      {"resume",
       "RUN.h5 [options]",
       1,
       1,
       "Go on with a run that was stopped or killed",
       {option::threads, option::device, option::no_report, option::json, option::quiet},
       {"cortimap resume runs/goodhill-1.h5"},
       resume_run},
  };
}

}  // namespace cortimap::cli

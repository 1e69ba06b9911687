#include "cli/training.hpp"

#include "cli/terminal.hpp"
#include "experiment/report.hpp"
#include "sim/stimuli/large_table.hpp"

namespace cortimap::cli {

int train(const Arguments& arguments, const std::function<RunSummary(const RunControl&)>& start) {
  Progress progress(arguments.has("quiet"));
  catch_interrupts();
  bool has_begun = false;
  const auto show = [&](Step step, StepRange steps) {
    if (!std::exchange(has_begun, true) && arguments.ranks->count() > 1 &&
        !LargeTable::is_any_on(*arguments.ranks)) {
      progress.note(
          "the first rank trains alone: ranks share only the batch rule on a large .npy or HDF5 "
          "array, "
          "with no one-hot column and no rows held out of it");
    }
    progress.show("step", step, steps.end);
  };
  const RunSummary summary = start({show, [](Step) { return is_interrupted(); }});
  release_interrupts();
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

}  // namespace cortimap::cli

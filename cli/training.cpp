#include "cli/training.hpp"

#include "cli/terminal.hpp"
#include "experiment/report.hpp"

namespace cortimap::cli {

int train(const Arguments& arguments, const std::function<RunSummary(const RunControl&)>& start) {
  Progress progress(arguments.has("quiet"));
  catch_interrupts();
  const RunSummary summary =
      start({[&](Step step, StepRange steps) { progress.show("step", step, steps.end); },
             [](Step) { return is_interrupted(); }});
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

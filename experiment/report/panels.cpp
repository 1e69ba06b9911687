#include "experiment/report/panels.hpp"

#include "analysis/figures/lettered.hpp"
#include "experiment/sweep/sweep_figures.hpp"
#include "sim/config/schema.hpp"
#include "sim/config/toml.hpp"

namespace cortimap {
namespace {

bool is_of_a_sweep(const PlotRequest& request) {
  return request.recordings.empty() && request.logs.size() == 1 &&
         is_directory(request.logs.front());
}

}  // namespace

std::string plotted_runs_or_sweep(const PlotRequest& request) {
  return is_of_a_sweep(request) ? plotted_sweep(SweepResults::read(request.logs.front()), request)
                                : plotted(request);
}

drawing::Scene scene_of_runs_or_sweep(const PlotRequest& request) {
  return is_of_a_sweep(request) ? sweep_scene(SweepResults::read(request.logs.front()), request)
                                : scene_for(request);
}

void PanelsRequest::declare_page(const Schema& schema) {
  page.declare_page(schema);
  schema.add("columns", columns, Range::at_least(1).at_most(26),
             "How many panels lie side by side.");
  schema.add("capitals", has_capitals, "Whether the panels' letters are capitals.");
}

PanelsRequest PanelsRequest::read(const Path& file) {
  const Schema schema(parse_toml(read_file(file), {file.string(), absolute(file).parent_path()}));
  PanelsRequest request;
  std::vector<Value> tables;
  std::vector<Path> shared_logs;
  request.declare_page(schema);
  schema.add("log", shared_logs, "The log of the panels that name none.");
  schema.add("panel", tables, "The panels.");
  if (tables.empty())
    throw Error("{}: has no [[panel]]; a run's config is drawn from its log", file.string());
  schema.reject_unknown_keys();
  for (const Value& table : tables) {
    const Schema own(table);
    Panel& panel = request.panels.emplace_back(Panel{{.logs = shared_logs}});
    own.add("log", panel.figure.logs, "A log, a list of logs, or the folder of a sweep.");
    own.add("span", panel.span, Range::at_least(1), "How many columns the panel takes.");
    panel.figure.declare(own);
    own.reject_unknown_keys();
    if (panel.figure.logs.empty()) throw ConfigError(table.where, "this panel needs a 'log'");
  }
  return request;
}

std::string PanelsRequest::plotted() const {
  LetteredPage lettered{.columns = columns, .has_capitals = has_capitals};
  const FigureFormat format = figure_format(page.output);
  for (auto [figure, span] : panels) {
    figure.width_mm = page.width_mm.value_or(180) * share(span, lettered.columns);
    lettered.parts.push_back({scene_of_runs_or_sweep(figure), span});
  }
  return lettered.render(format, page.style());
}

}  // namespace cortimap

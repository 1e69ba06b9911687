#include "experiment/sweep/sweep_figures.hpp"

#include <algorithm>
#include <deque>

#include "analysis/figures/render.hpp"
#include "analysis/figures/views.hpp"
#include "experiment/report/page.hpp"
#include "experiment/sweep/sweep_charts.hpp"
#include "sim/config/toml.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using page::escaped;

/// The first finished seed of each condition, with its label. With nothing varied, the first seeds.
std::vector<std::pair<Path, std::string>> examples(const SweepResults& results) {
  constexpr std::size_t most = 24;
  constexpr std::size_t most_seeds = 8;
  const SweepGrid& grid = results.grid;
  std::vector<std::pair<Path, std::string>> chosen;
  for (Index i = 0; i < grid.runs() && chosen.size() < (grid.axes.empty() ? most_seeds : most);
       ++i) {
    if (!results.runs[i].problem.empty()) continue;
    const Index condition = i / grid.seeds;
    chosen.emplace_back(results.log(i), grid.axes.empty()
                                            ? fmt::format("seed {}", grid.first_seed + i)
                                            : grid.label(condition));
    if (!grid.axes.empty()) i = (condition + 1) * grid.seeds - 1;
  }
  return chosen;
}

std::string charts_html(const SweepResults& results) {
  const std::vector<Measure> measures = results.measures();
  std::vector<std::string> figures(measures.size());
  parallel_for(std::ssize(measures), [&](Index i) {
    const std::string png = render_charts({chart_of(results, measures[i])}, FigureFormat::png,
                                          {.width_mm = 75, .dpi = 160});
    figures[i] = fmt::format("<figure class=\"animated\">{}<figcaption>{}</figcaption></figure>\n",
                             page::image(png, measures[i].name), escaped(measures[i].long_name));
  });
  return fmt::format(
      "<h2>Measures</h2>\n<p>The mean over seeds at the end of the run, with its 95% confidence "
      "interval. Faint dots are single seeds.</p>\n<div class=\"grid\">\n{}</div>\n",
      join(figures, ""));
}

std::string maps_html(const SweepResults& results) {
  std::deque<RunLog> logs;
  std::vector<FigureViews> rows;
  for (const auto& [path, label] : examples(results)) {
    const RunLog& log = logs.emplace_back(path);
    for (const Figure& figure : figures_of(log)) {
      if (figure.kind == Figure::Kind::curves || figure.array.starts_with("inputs/")) continue;
      auto row = std::ranges::find_if(rows, [&](const FigureViews& views) {
        return views.front().figure.name == figure.name && views.front().figure.kind == figure.kind;
      });
      if (row == rows.end()) row = rows.emplace(row);
      row->push_back({&log, figure, log.steps().back(), label});
    }
  }
  std::vector<std::string> figures(rows.size());
  parallel_for(std::ssize(rows), [&](Index i) {
    const Figure& figure = rows[i].front().figure;
    const std::string png =
        render_views(rows[i], FigureFormat::png, page_figure_style(std::ssize(rows[i])));
    figures[i] = fmt::format("<figure class=\"still\">{}<figcaption>{}</figcaption></figure>\n",
                             page::image(png, figure.title), escaped(figure.caption));
  });
  if (logs.empty()) return "";
  const bool is_cut = !results.grid.axes.empty() && std::ssize(logs) < results.grid.conditions();
  return fmt::format(
      "<h2>Final maps</h2>\n<p>{}</p>\n{}<h2>The experiment</h2>\n{}<h2>Config of the first "
      "run</h2>\n<pre class=\"config\">{}</pre>\n",
      is_cut ? fmt::format("One seed of {} of the conditions.", logs.size())
             : "One seed in each panel.",
      join(figures, ""), page::paragraphs(logs.front().header().description),
      escaped(logs.front().header().config));
}

std::string table_html(const SweepResults& results) {
  std::string html;
  for (const std::vector<std::string>& row : results.table()) {
    const char* tag = html.empty() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
    html += "</tr>\n";
  }
  return fmt::format("<details><summary>The numbers</summary>\n<table>\n{}</table></details>\n",
                     html);
}

/// The one that the request names, or all; none if it names a figure.
std::vector<Measure> measures_for(const SweepResults& results, const PlotRequest& request) {
  std::vector<Measure> measures = results.measures();
  std::erase_if(measures, [&](const Measure& one) {
    return !request.figure.empty() && one.name != request.figure;
  });
  if (measures.empty() && (request.over_time || request.heat_map)) {
    throw Error("{} needs a measure, and '{}' is none",
                spelt_flag(request.over_time ? "over-time" : "heat-map"), request.figure);
  }
  return measures;
}

SweepResults at_requested_step(const SweepResults& results, const PlotRequest& request) {
  if (request.over_time && (!request.steps.empty() || request.heat_map))
    throw Error("{} charts all steps, so it takes no step and no heat map",
                spelt_flag("over-time"));
  if (request.steps.size() > 1)
    throw Error("a sweep's chart shows one step, or with {} all", spelt_flag("over-time"));
  return request.steps.empty() ? results : at_step(results, request.steps.front());
}

std::vector<Chart> charts_for(const SweepResults& whole, const PlotRequest& request) {
  const SweepResults results = at_requested_step(whole, request);
  std::vector<Chart> charts;
  for (const Measure& measure : measures_for(results, request))
    charts
        .emplace_back(request.over_time ? chart_over_time(results, measure)
                                        : chart_of(results, measure))
        .y_range = request.range;
  return charts;
}

PlotRequest for_examples(const SweepResults& results, PlotRequest request) {
  request.logs.clear();
  const bool has_names = !request.titles.empty();
  for (const auto& [log, label] : examples(results)) {
    request.logs.push_back(log);
    if (!has_names) request.titles.push_back(drawing::in_words(label));
  }
  if (request.logs.empty()) throw Error("{}: has no finished run", results.folder.string());
  return request;
}

}  // namespace

void write_sweep_report(const SweepResults& results, const Path& output) {
  page::require_page_name(output);
  const SweepGrid& grid = results.grid;
  std::string body = fmt::format(
      "<h1>{}</h1>\n<p class=\"faint\">A sweep of {} runs · seeds {} to {}", escaped(grid.title),
      with_commas(grid.runs()), grid.first_seed, grid.first_seed + grid.seeds - 1);
  for (const SweepGrid::Axis& axis : grid.axes)
    body += " · " + escaped(to_toml(axis.key) + " = " + to_toml(Value{axis.values}));
  body += "</p>\n";
  if (const std::vector<std::string> problems = results.problems(); !problems.empty()) {
    body += fmt::format(
        "<p class=\"notice\">{} of the runs did not finish, and are left out.</p>\n<pre>{}</pre>\n",
        problems.size(), escaped(join(problems, "\n")));
  }
  write_file(output, page::document(grid.title, body + charts_html(results) + table_html(results) +
                                                    maps_html(results)));
}

drawing::Scene sweep_scene(const SweepResults& results, const PlotRequest& request) {
  if (measures_for(results, request).empty()) return scene_for(for_examples(results, request));
  if (!request.heat_map)
    return request.restyling.applied(drawing::scene_of(charts_for(results, request)));
  const SweepResults then = at_requested_step(results, request);
  Figure look;
  request.recolour(look);
  drawing::Scene scene;
  for (const Measure& measure : measures_for(then, request))
    scene.panels.push_back(heat_map_of(then, measure, look).panel());
  return request.restyling.applied(std::move(scene));
}

std::string plotted_sweep(const SweepResults& results, const PlotRequest& request) {
  if (measures_for(results, request).empty()) return plotted(for_examples(results, request));
  const FigureFormat format = figure_format(request.output);
  if (format == FigureFormat::csv) return render_charts(charts_for(results, request), format);
  return drawing::render(sweep_scene(results, request), format, request.style());
}

}  // namespace cortimap

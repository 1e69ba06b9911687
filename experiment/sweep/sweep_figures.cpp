#include "experiment/sweep/sweep_figures.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "analysis/figures/chart.hpp"
#include "analysis/figures/views.hpp"
#include "analysis/measures/statistics.hpp"
#include "experiment/report/page.hpp"
#include "sim/config/conversion.hpp"
#include "sim/config/toml.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using page::escaped;

void add_mean(Chart::Series& series, double x, const std::vector<double>& by_seed) {
  series.x.push_back(x);
  series.mean.push_back(mean(by_seed));
  series.low.push_back(mean(by_seed) - margin_of_mean(by_seed));
  series.high.push_back(mean(by_seed) + margin_of_mean(by_seed));
}

/// Against the step, with a line for each condition.
Chart chart_over_time(const SweepResults& results, const Measure& measure) {
  const SweepGrid& grid = results.grid;
  Chart chart{.x_label = "step", .y_label = drawing::with_units(measure.name, measure.units)};
  for (Index condition = 0; condition < grid.conditions(); ++condition) {
    std::map<Step, std::vector<double>> by_step;
    for (Index i = condition * grid.seeds; i < (condition + 1) * grid.seeds; ++i) {
      if (std::ranges::count(results.runs[i].measures, measure.name, &Measure::name) == 0) continue;
      const RunLog log(results.log(i));
      const std::vector<double> values = log.series(measure.name).numbers();
      for (std::size_t k = 0; k < values.size(); ++k) {
        if (std::isfinite(values[k])) by_step[log.steps()[k]].push_back(values[k]);
      }
      chart.add_phases(log.header().phases, log.steps().back());
    }
    Chart::Series& series = chart.series.emplace_back(Chart::Series{grid.label(condition)});
    for (const auto& [step, by_seed] : by_step)
      add_mean(series, static_cast<double>(step), by_seed);
  }
  return chart;
}

/// A line for each combination of the other keys.
Chart chart_of(const SweepResults& results, const Measure& measure) {
  const SweepGrid& grid = results.grid;
  const SweepGrid::Axis axis =
      grid.axes.empty() ? SweepGrid::Axis{{}, {{std::string("all seeds")}}} : grid.axes.front();
  Chart chart{.x_label = to_toml(axis.key),
              .y_label = drawing::with_units(measure.name, measure.units),
              .error_bars = true};
  const auto numbers = Conversion<std::vector<double>>::read({axis.values}, Range::any());
  std::vector<std::pair<double, Index>> places;
  for (Index i = 0; i < std::ssize(axis.values); ++i) {
    places.emplace_back(numbers ? (*numbers)[i] : static_cast<double>(i), i);
    if (!numbers) chart.categories.push_back(plain_text(axis.values[i]));
  }
  std::ranges::sort(places);

  constexpr Index most_dots = 30;
  const Index lines = grid.conditions() / std::ssize(places);
  for (Index line = 0; line < lines; ++line) {
    Chart::Series& series = chart.series.emplace_back(Chart::Series{grid.label(line, 1)});
    for (const auto& [x, index] : places) {
      const std::vector<double> values = results.values(index * lines + line, measure.name);
      add_mean(series, x, values);
      if (grid.seeds > most_dots) continue;
      for (const double value : values) series.points.push_back({x, value});
    }
  }
  return chart;
}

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

std::string plotted_sweep(const SweepResults& results, PlotRequest request) {
  std::vector<Chart> charts;
  for (const Measure& measure : results.measures()) {
    if (request.figure.empty() || request.figure == measure.name)
      charts.push_back(request.over_time ? chart_over_time(results, measure)
                                         : chart_of(results, measure));
  }
  if (!charts.empty()) {
    if (!request.steps.empty())
      throw Error("a sweep's chart takes no {}: it shows the end, or with {} all steps",
                  spelt_option("step"), spelt_flag("over-time"));
    for (Chart& chart : charts) chart.y_range = request.range;
    return render_charts(charts, figure_format(request.output),
                         {request.width_mm, request.dpi, request.font_size_pt});
  }
  if (request.over_time)
    throw Error("{} needs a measure, and '{}' is none", spelt_flag("over-time"), request.figure);
  request.logs.clear();
  for (const auto& [log, label] : examples(results)) {
    request.logs.push_back(log);
    request.titles.push_back(label);
  }
  if (request.logs.empty()) throw Error("{}: has no finished run", results.folder.string());
  return plotted(request);
}

}  // namespace cortimap

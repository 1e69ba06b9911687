#include "experiment/sweep/sweep_charts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/measures/statistics.hpp"
#include "experiment/report/plot.hpp"
#include "sim/config/conversion.hpp"
#include "sim/core/text.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

void add_mean(Chart::Series& series, double x, const std::vector<double>& by_seed) {
  series.x.push_back(x);
  series.mean.push_back(mean(by_seed));
  series.low.push_back(mean(by_seed) - margin_of_mean(by_seed));
  series.high.push_back(mean(by_seed) + margin_of_mean(by_seed));
}

std::string label_of(const Measure& measure) {
  return drawing::with_units(
      measure.long_name.empty() ? drawing::in_words(measure.name) : measure.long_name,
      measure.units);
}

/// "eye mixing" for stimulus.eye_mixing, "afferent rate" for projection.afferent.rate, and
/// "onset (mm)" for onset_mm.
std::string label_of(Key key) {
  if (key.empty()) return "";
  if (key.size() > 2 || (key.size() == 2 && key.front() == "stimulus")) key.erase(key.begin());
  std::erase(key, "set");
  std::string words = drawing::in_words(join(key, " "));
  for (const std::string units : {"mm", "degrees", "seconds", "hz", "khz"}) {
    if (words.ends_with(' ' + units))
      return drawing::with_units(words.substr(0, words.size() - units.size() - 1), units);
  }
  return words;
}

}  // namespace

SweepResults at_step(SweepResults results, Step step) {
  for (Index i = 0; i < results.grid.runs(); ++i) {
    if (results.runs[i].measures.empty()) continue;
    const RunLog log(results.log(i));
    require_step_among(log.steps(), step, log.path().string() + ": its measures were");
    results.runs[i].measures = log.measures(step);
  }
  return results;
}

Chart chart_over_time(const SweepResults& results, const Measure& measure) {
  const SweepGrid& grid = results.grid;
  Chart chart{.x_label = "step", .y_label = label_of(measure)};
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
    Chart::Series& series =
        chart.series.emplace_back(Chart::Series{drawing::in_words(grid.label(condition))});
    for (const auto& [step, by_seed] : by_step)
      add_mean(series, static_cast<double>(step), by_seed);
  }
  return chart;
}

Chart chart_of(const SweepResults& results, const Measure& measure) {
  const SweepGrid& grid = results.grid;
  const SweepGrid::Axis axis =
      grid.axes.empty() ? SweepGrid::Axis{{}, {{std::string("all seeds")}}} : grid.axes.front();
  Chart chart{.x_label = label_of(axis.key), .y_label = label_of(measure), .error_bars = true};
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
    Chart::Series& series =
        chart.series.emplace_back(Chart::Series{drawing::in_words(grid.label(line, 1))});
    for (const auto& [x, index] : places) {
      const std::vector<double> values = results.values(index * lines + line, measure.name);
      add_mean(series, x, values);
      if (grid.seeds > most_dots) continue;
      for (const double value : values) series.points.push_back({x, value});
    }
  }
  return chart;
}

HeatMap heat_map_of(const SweepResults& results, const Measure& measure, const Figure& look) {
  const std::vector<SweepGrid::Axis>& axes = results.grid.axes;
  if (axes.size() != 2)
    throw Error("a heat map needs a sweep of two keys, and this one varies {}", axes.size());
  HeatMap map{label_of(axes[0].key), label_of(axes[1].key)};
  std::ranges::transform(axes[0].values, std::back_inserter(map.xs), plain_text);
  std::ranges::transform(axes[1].values, std::back_inserter(map.ys), plain_text);
  for (Index y = 0; y < std::ssize(map.ys); ++y) {
    for (Index x = 0; x < std::ssize(map.xs); ++x)
      map.values.push_back(mean(results.values(x * std::ssize(map.ys) + y, measure.name)));
  }
  drawing::Interval range;
  range.include(look.range.empty() ? map.values : look.range);
  map.scale = {
      look.colours, {.range = range.padded(0), .label = label_of(measure)}, {}, look.own_colours};
  return map;
}

}  // namespace cortimap

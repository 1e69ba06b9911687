#include "cli/options.hpp"
#include "cli/terminal.hpp"
#include "experiment/report/panels.hpp"
#include "experiment/sweep/results.hpp"
#include "sim/core/text.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap::cli {
namespace {

int list_figures(Path log) {
  std::vector<std::vector<std::string>> rows;
  if (is_directory(log)) {
    const SweepResults results = SweepResults::read(log);
    for (const Measure& measure : results.measures())
      rows.push_back({measure.name, measure.long_name});
    log = results.log(0);
  }
  for (const Figure& figure : figures_of(RunLog(log))) rows.push_back({figure.name, figure.title});
  print(aligned(rows));
  return 0;
}

void read_page_options(const Arguments& arguments, PlotRequest& request) {
  request.output = arguments.text("output").value_or("");
  if (arguments.has("width")) request.width_mm = arguments.number<double>("width", Range::above(0));
  request.dpi = arguments.number<double>("dpi", Range::above(0)).value_or(request.dpi);
  request.font_size_pt =
      arguments.number<double>("font-size", Range::above(0)).value_or(request.font_size_pt);
  request.font = arguments.text("font").value_or(request.font);
}

void read_figure_options(const Arguments& arguments, PlotRequest& request) {
  const auto numbers = [&](const char* name) {
    return arguments.number<std::vector<double>>(name, Range::any())
        .value_or(std::vector<double>());
  };
  request.steps =
      arguments.number<std::vector<Step>>("step", Range::at_least(0)).value_or(request.steps);
  request.titles = arguments.all("name");
  request.restyling = {arguments.text("title"),
                       arguments.text("x-label"),
                       arguments.text("y-label"),
                       arguments.text("colour-label"),
                       numbers("x-range"),
                       numbers("y-range"),
                       arguments.number<double>("aspect", Range::at_least(0.05).at_most(20)),
                       !arguments.has("no-axes")};
  request.range = numbers("range");
  if (const auto colours = arguments.text("colours")) request.colours = split(*colours, ',');
  request.contours = arguments.text("contours").value_or("");
  request.levels = numbers("levels");
  request.highlight = arguments.text("highlight").value_or("");
  request.side_mm = arguments.number<double>("side-mm", Range::above(0));
  request.over_time = arguments.has("over-time");
  request.heat_map = arguments.has("heat-map");
}

int plot_panels(const Arguments& arguments) {
  PanelsRequest request = PanelsRequest::read(arguments.operands.front());
  const std::vector<std::string> of_a_page{"output", "width",   "dpi",   "font-size",
                                           "font",   "threads", "quiet", "force"};
  for (const auto& [name, values] : arguments.options) {
    if (std::ranges::count(of_a_page, name) == 0)
      throw Error("--{} belongs to one figure; put it in its [[panel]]", name);
  }
  if (!arguments.has("output")) throw Error("give the file to write, as -o figure.pdf");
  read_page_options(arguments, request.page);
  require_free(request.page.output, arguments.has("force"));
  write_file(request.page.output, request.plotted());
  return 0;
}

int plot_figure(const Arguments& arguments) {
  PlotRequest request{.logs = {arguments.operands.begin(), arguments.operands.end()}};
  if (request.logs.size() == 1 && request.logs.front().extension() == ".toml")
    return plot_panels(arguments);
  if (const Path last = request.logs.back();
      request.logs.size() > 1 && !last.has_extension() && !is_regular_file(last)) {
    request.figure = last;
    request.logs.pop_back();
  }
  if (!arguments.has("output")) {
    if (request.figure.empty()) return list_figures(request.logs.front());
    throw Error("give the file to write, as -o {}.png", Path(request.figure).filename().string());
  }
  read_page_options(arguments, request);
  read_figure_options(arguments, request);
  require_free(request.output, arguments.has("force"));
  write_file(request.output, plotted_runs_or_sweep(request));
  return 0;
}

}  // namespace

Command plot_command() {
  return {"plot",
          "RUN.h5...|DIR|PANELS.toml [FIGURE] [options]",
          1,
          SIZE_MAX,
          "Draw a figure, a measure or a page of panels, or with no -o list a log's figures",
          {{"output,o", "FILE", "a .png, .svg, .pdf or .gif, or a .csv of the figure's numbers"},
           {"step", "N,...", "the snapshots to draw side by side, if not the last"},
           {"over-time", "", "for a sweep: chart the mean of a measure against the step"},
           {"heat-map", "", "for a sweep of two keys: show the mean of a measure by colour"},
           {"title", "TEXT", "the figure's title; '' for none"},
           {"name", "TEXT", "what a log is called, if not by its file; give it for each", true},
           {"x-label", "TEXT", "the label of the horizontal axis"},
           {"y-label", "TEXT", "the label of the vertical axis"},
           {"colour-label", "TEXT", "the label of the colour bar"},
           {"x-range", "LOW,HIGH", "the ends of the horizontal axis"},
           {"y-range", "LOW,HIGH", "the ends of the vertical axis"},
           {"range", "LOW,HIGH", "the ends of the colour scale"},
           {"colours", "MAP",
            "sequential, diverging, cyclic, grey, brightness, or '#rrggbb,#rrggbb,...'"},
           {"contours", "MAP", "another map of the log, whose contours are drawn over this one"},
           {"levels", "V,...", "the values that the contours follow"},
           {"highlight", "MAP", "another map of the log; the colours fade where it is small"},
           {"side-mm", "MM", "the map's width, for axes in millimetres and a scale bar"},
           {"no-axes", "", "leave out the numbers and labels of the axes"},
           {"aspect", "RATIO", "a panel's height over its width"},
           {"width", "MM", "the figure's width"},
           {"dpi", "N", "pixels per inch of a PNG or GIF"},
           {"font", "FAMILY", "a font that is installed, if not DejaVu Sans"},
           {"font-size", "PT", "the size of the figure's text"},
           option::threads,
           option::quiet,
           option::force},
          {"cortimap plot runs/goodhill-1.h5",
           "cortimap plot runs/goodhill-1.h5 ocularity --width 85 -o stripes.pdf",
           "cortimap plot runs/goodhill-1.h5 topography -o growth.gif"},
          plot_figure};
}

}  // namespace cortimap::cli

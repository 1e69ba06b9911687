#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/figures/restyling.hpp"
#include "analysis/figures/style.hpp"
#include "sim/storage/recording.hpp"

namespace cortimap {

class Schema;

struct PlotRequest {
  /// Several logs or steps make a row of panels on one colour scale; curves are overlaid.
  std::vector<Path> logs;
  /// A figure, a measure, or an array under maps/ that is a sheet. Empty for the first figure.
  std::string figure;
  std::vector<Step> steps;  ///< empty for the last snapshot, or in a GIF for all of them
  Path output;              ///< .png, .svg, .pdf, .gif or .csv
  std::optional<double> width_mm;
  double dpi = 300;
  double font_size_pt = 8;
  std::vector<std::string> titles;  ///< for each log, if not its name
  std::vector<double> range;        ///< low and high of the colour scale
  bool over_time = false;  ///< of a sweep: chart measures against the step, as those of a run are
  bool heat_map = false;   ///< of a sweep over two keys
  std::string font{};
  Restyling restyling{};
  /// The name of a colour map, or colours as #rrggbb.
  std::vector<std::string> colours{};
  std::string contours{};  ///< another figure or map of the log
  std::vector<double> levels{};
  std::string highlight{};  ///< likewise
  std::optional<double> side_mm{};
  /// Logs that are in memory. If there are any, they are drawn in place of `logs`.
  std::vector<const Recording*> recordings{};

  /// The keys of one figure, apart from its logs; and those of its page.
  void declare(const Schema& schema);
  void declare_page(const Schema& schema);
  FigureStyle style() const { return {width_mm, dpi, font_size_pt, font}; }
  /// Gives the figure the range and the colours that are asked for.
  void recolour(Figure& shown) const;
};

void plot(const PlotRequest& request);
/// The bytes of that file.
std::string plotted(const PlotRequest& request);
/// What a still picture shows.
drawing::Scene scene_for(const PlotRequest& request);

/// Throws "SUBJECT not recorded at step N", with the nearest steps at which it was.
void require_step_among(const std::vector<Step>& steps, Step step, const std::string& subject);

/// The log's own figures, then "measures" with the curves of all its measures.
std::vector<Figure> figures_of(const Recording& log);
/// By any name that `PlotRequest::figure` allows. Throws, offering the nearest, where there is
/// none.
Figure find_figure(const Recording& log, const std::string& name);

}  // namespace cortimap

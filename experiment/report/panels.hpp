#pragma once

#include <vector>

#include "experiment/report/plot.hpp"

namespace cortimap {

// In place of its logs, a request may name the folder of a sweep.

std::string plotted_runs_or_sweep(const PlotRequest& request);
drawing::Scene scene_of_runs_or_sweep(const PlotRequest& request);

/// Several different figures, as the lettered panels of one page.
struct PanelsRequest {
  struct Panel {
    PlotRequest figure;
    Index span = 1;
  };

  PlotRequest page;  ///< for its output and its style
  Index columns = 2;
  bool has_capitals = true;
  std::vector<Panel> panels;

  /// From a TOML file of the page's keys, and a [[panel]] for each.
  static PanelsRequest read(const Path& file);
  void declare_page(const Schema& schema);
  /// The bytes of the page's file.
  std::string plotted() const;
};

}  // namespace cortimap

#pragma once

#include <string>
#include <vector>

#include "analysis/figures/scene.hpp"
#include "analysis/figures/style.hpp"

namespace cortimap {

/// Different figures on one page, row by row, each with a letter.
struct LetteredPage {
  struct Part {
    drawing::Scene scene;
    Index span = 1;  ///< in columns
  };

  std::vector<Part> parts;
  Index columns = 2;
  bool has_capitals = true;

  /// The bytes of a PNG, SVG or PDF file, which is 180 mm wide unless the style says otherwise.
  std::string render(FigureFormat format, FigureStyle style) const;
};

}  // namespace cortimap

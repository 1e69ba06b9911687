#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "sim/core/files.hpp"
#include "sim/core/types.hpp"

namespace cortimap {

struct FigureStyle {
  std::optional<double> width_mm;  ///< by default, 85 for one panel and up to 180 for several
  double dpi = 300;
  double font_size_pt = 8;
  std::string font{};  ///< a family that is installed; empty for ours
};

/// For a still picture of this many panels in a web page.
inline FigureStyle page_figure_style(Index panels) {
  return {.width_mm = std::min(30 + 50 * static_cast<double>(panels), 280.0), .dpi = 150};
}

enum class FigureFormat { png, svg, pdf, gif, csv };

/// By the extension; throws where it is none of them.
FigureFormat figure_format(const Path& output);

}  // namespace cortimap

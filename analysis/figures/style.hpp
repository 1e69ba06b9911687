#pragma once

#include <optional>

#include "sim/core/files.hpp"

namespace cortimap {

struct FigureStyle {
  std::optional<double> width_mm;  ///< by default, 85 for one panel and up to 180 for several
  double dpi = 300;
  double font_size_pt = 8;
};

enum class FigureFormat { png, svg, pdf, gif, csv };

/// By the extension; throws where it is none of them.
FigureFormat figure_format(const Path& output);

}  // namespace cortimap

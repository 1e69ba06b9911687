#pragma once

#include "analysis/figures/scene.hpp"

namespace cortimap::drawing {

/// Draws what is inside a panel, and nothing outside `box`.
void draw_marks(Canvas& canvas, const Panel& panel, const Box& box, double em);

}  // namespace cortimap::drawing

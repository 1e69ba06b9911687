#pragma once

#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// Those of a network, or else one for each picture of a stimulus. None if it is no picture.
std::vector<InputSheet> sheets_of(const InputSpace& space);

/// The smallest sheet that covers them all, at the highest of their densities.
InputSheet covering(const std::vector<InputSheet>& sheets);

bool has_colour(const std::vector<InputSheet>& sheets);

/// Whether they differ in nothing but their names and eyes.
bool see_alike(const InputSheet& a, const InputSheet& b);

/// The middle of a picture that has `density` pixels per unit of length, as the sheet sees it.
std::vector<float> seen_by(const InputSheet& sheet, const Matrix& picture, double density);

}  // namespace cortimap

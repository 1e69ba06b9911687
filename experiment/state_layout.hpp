#pragma once

#include <string>

#include "sim/core/array.hpp"
#include "sim/core/files.hpp"

namespace cortimap {

/// The arrays without their values, so that a large state need not be held just to be compared.
Arrays layout_of(Arrays arrays);

/// Empty if the arrays could stand in for the expected ones.
std::string difference(const Arrays& expected, const Arrays& arrays);
/// Throws unless a state from this file could.
void require_fit(const Arrays& expected, const Arrays& state, const Path& source);

}  // namespace cortimap

#pragma once

#include <string>
#include <vector>

#include "sim/config/value.hpp"
#include "sim/core/array.hpp"

namespace cortimap {

/// The elements of an array that lie in a region, as flat indices; none for an empty table.
/// Each key narrows the region along the dimension of that name, to an index, a range [first,
/// last], or one or more labels. `centre` and `radius` narrow it to a disc over the last
/// dimensions.
///
///     { row = [10, 15], column = 3 }     { eye = "left", centre = [8, 8], radius = 3 }
std::vector<Index> elements_in(const Value& region, const Dimensions& dimensions,
                               const std::string& key);

}  // namespace cortimap

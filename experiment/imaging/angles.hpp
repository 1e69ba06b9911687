#pragma once

#include "experiment/imaging/named_map.hpp"

namespace cortimap {

/// exp(2i orientation) or exp(i direction), as `kind` says, or the map itself if it is complex.
/// Throws if the unit is not stated and the values do not show it.
Field field_of_angles(const NamedMap& map, MapFiles::Kind kind,
                      std::optional<MapFiles::Angles> stated,
                      std::vector<std::string>& assumptions);

}  // namespace cortimap

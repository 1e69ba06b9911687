#pragma once

#include <string>
#include <vector>

#include "sim/network/network.hpp"

/// A network's state, as the named arrays of a log.
namespace cortimap {

/// SHEET_row and SHEET_column.
Dimensions unit_dimensions(const Wiring& wiring, Index sheet);
/// PROJECTION_y and PROJECTION_x.
Dimensions field_dimensions(const Wiring& wiring, const ProjectionParameters& projection);

/// A unit's weights over the whole of a projection's source, added over its delays. NaN is no
/// connection.
std::vector<float> weights_on_source(const Network& network, Index projection, Index unit);

/// With a name, only the arrays of the sheet or projection that has it.
Arrays state_of(const Network& network, bool as_stored, std::string_view only = "");
void restore_state(Network& network, const Arrays& state);
/// Without homeostasis the threshold is a parameter, which a phase may change.
void restore_excitability(Network& network, Index sheet, Network::Excitability values);

}  // namespace cortimap

#pragma once

#include <memory>

#include "sim/data/input_files.hpp"
#include "sim/network/network.hpp"

namespace cortimap::testing {

/// Of the [sheet] and [projection] tables of a config, whose schedules run over so many steps.
inline std::unique_ptr<Network> network_of(const Value& config, Step steps = 1) {
  const Schema schema(config, [=](const Key& /*key*/) { return StepRange{0, steps}; });
  Wiring wiring;
  wiring.declare(schema);
  schema.reject_unknown_keys();
  Context context;
  return Network::on_cpu(wiring.checked(context), 1);
}

}  // namespace cortimap::testing

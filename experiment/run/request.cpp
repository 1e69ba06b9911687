#include "experiment/run/request.hpp"

#include "experiment/claims/claim.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {

Value starting_config(Value config, const std::optional<std::string>& condition,
                      const std::optional<Path>& parent) {
  read_claims(config, false);  // a misspelt key is an error there too
  if (condition) config = under_condition(config, *condition);
  if (parent) config.set({"seed"}, {RunLog(*parent).header().seed});
  return config;
}

}  // namespace cortimap

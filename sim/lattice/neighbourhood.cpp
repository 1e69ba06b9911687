#include "sim/lattice/neighbourhood.hpp"

#include "sim/config/schema.hpp"

namespace cortimap {

void Neighbourhood::declare(const Schema& schema) {
  schema.choose("neighbourhood", shape, {"gaussian", "bubble", "mexican_hat"},
                "How strongly a unit at distance d from the winner learns, with q = d^2 / sigma^2: "
                "exp(-q/2); 1 while q <= 1; or (1 - q/2) exp(-q/2).");
  schema.add("reach", reach, Range::at_least(1).at_most(1000),
             "Units more than this many sigmas from the winner do not learn. From the default up, "
             "the batch rule does not cut a Gaussian at all.");
}

}  // namespace cortimap

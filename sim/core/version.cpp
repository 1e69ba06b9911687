#include "sim/core/version.hpp"

namespace cortimap {

std::string program_version() { return CORTIMAP_VERSION; }

}  // namespace cortimap

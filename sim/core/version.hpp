#pragma once

#include <string>

namespace cortimap {

std::string program_version();

}  // namespace cortimap

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cortimap::fuzz {

/// Each has a folder of that name in fuzz/seeds.
std::vector<std::string> parser_names();

/// Gives the bytes to a parser. It may refuse them with an Error, which makes this false; any other
/// exception is a bug.
bool parses(std::string_view parser, std::string_view bytes);

}  // namespace cortimap::fuzz

#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "sim/config/value.hpp"

namespace cortimap {

Value parse_toml(std::string_view text, Source source);

/// A dotted key, whose parts may be quoted as in TOML.
Key parse_key(std::string_view text, const Location& where = {});

/// KEY=VALUE from a command line, where VALUE is TOML or else a bare string. `option` names the
/// source in errors, and paths are relative to the working directory.
std::pair<Key, Value> parse_assignment(std::string_view assignment, std::string_view option);

/// The value as it would stand after `=`. Reals read back exactly.
std::string to_toml(const Value& value);
std::string to_toml(const Key& key);

}  // namespace cortimap

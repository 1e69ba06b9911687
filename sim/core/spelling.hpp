#pragma once

#include <string>
#include <string_view>

/// Messages name options as the user would type them, which depends on who calls the library.
namespace cortimap {

enum class Caller { command_line, python };

/// For the whole process. It starts as the command line.
void spell_options_for(Caller caller);

/// The one that suits the caller.
std::string spelt(std::string_view on_command_line, std::string_view in_python);
/// For "equal-eyes": --equal-eyes, or equal_eyes=.
std::string spelt_option(std::string_view name);
/// For "force": --force, or force=True.
std::string spelt_flag(std::string_view name);
/// The option that a setting came from, before its text. For "set": --set, or set:.
std::string spelt_source(std::string_view name);

}  // namespace cortimap

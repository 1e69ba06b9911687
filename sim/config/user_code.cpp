#include "sim/config/user_code.hpp"

#include <utility>

namespace cortimap {
namespace {

thread_local UserCode* code_in_use = nullptr;

}  // namespace

UserCode::InUse::InUse(UserCode* code) : before_(std::exchange(code_in_use, code)) {}
UserCode::InUse::~InUse() { code_in_use = before_; }

bool UserCode::is_named_by(const Value* value) {
  const auto* text = value != nullptr ? value->as<std::string>() : nullptr;
  return text != nullptr && text->find(':') != std::string::npos;
}

UserCode* UserCode::current() { return code_in_use; }

UserCode& UserCode::needed_for(const Value& name) {
  if (code_in_use != nullptr) return *code_in_use;
  throw ConfigError(name.where,
                    "'{}' names Python code, which this program cannot run; use the cortimap "
                    "command that pip installs, or python -m cortimap",
                    *name.as<std::string>());
}

}  // namespace cortimap

#include "sim/config/kind.hpp"

namespace cortimap {
namespace {

bool lies_in(const Key& key, const std::string& name) {
  const Key table = split(name, '.');
  return key.size() >= table.size() && std::equal(table.begin(), table.end(), key.begin());
}

}  // namespace

std::any declare_user_kind(const Schema& schema, std::string_view key, UserCode::Role role,
                           std::vector<std::string> others, std::string_view meaning) {
  const Value& name = *schema.given(key);
  schema.note({.key = schema.key_of(key),
               .value = name,
               .allowed = "module:name",
               .meaning = std::string(meaning),
               .choices = std::move(others)});
  return UserCode::needed_for(name).kind(role, name);
}

bool ChangedKeys::are_within(const std::vector<std::string>& names) const {
  return std::ranges::all_of(keys, [&](const Key& key) {
    return std::ranges::any_of(names, [&](const std::string& name) { return lies_in(key, name); });
  });
}

bool ChangedKeys::include(const std::string& name) const {
  return std::ranges::any_of(keys, [&](const Key& key) { return overlap(key, split(name, '.')); });
}

}  // namespace cortimap

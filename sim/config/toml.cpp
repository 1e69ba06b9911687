#include "sim/config/toml.hpp"

#include <algorithm>

#include <toml++/toml.h>

#include "sim/core/text.hpp"

namespace cortimap {
namespace {

constexpr int deepest = 256;  // which is the library's own limit for brackets

[[noreturn]] void refuse_nesting(const Location& where) {
  throw ConfigError(where, "is nested more than {} deep", deepest);
}

/// The library follows a dotted key by recursion, with no limit. This is far too lax to refuse any
/// text or drawing, and leaves the exact limit to `convert`.
bool has_endless_key(std::string_view text) {
  int dots = 0;
  char last = 0;
  for (const char letter : text) {
    const bool ends_key = std::string_view("\n=,#").find(letter) != std::string_view::npos ||
                          (letter == '.' && last == '.');
    dots = ends_key ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > 4 * deepest) return true;
    last = letter;
  }
  return false;
}

Location location_of(const toml::source_region& region, const Location& origin) {
  if (origin.line == 0) return origin;
  return {origin.source, static_cast<int>(region.begin.line),
          static_cast<int>(region.begin.column)};
}

Value convert(const toml::node& node, const Location& where, int depth = 0) {
  if (depth > deepest) refuse_nesting(where);
  if (const auto* table = node.as_table()) {
    std::vector<const toml::key*> keys;
    for (const auto& [key, child] : *table) keys.push_back(&key);
    std::ranges::stable_sort(keys, std::less{}, [](const toml::key* key) {
      return std::pair(key->source().begin.line, key->source().begin.column);
    });
    Value::Entries entries;
    for (const toml::key* key : keys) {
      entries.push_back({std::string(key->str()),
                         convert(*table->get(*key), location_of(key->source(), where), depth + 1)});
    }
    return {std::move(entries), where};
  }
  if (const auto* array = node.as_array()) {
    Value::List list;
    for (const auto& item : *array)
      list.push_back(convert(item, location_of(item.source(), where), depth + 1));
    return {std::move(list), where};
  }
  if (const auto* flag = node.as_boolean()) return {flag->get(), where};
  if (const auto* integer = node.as_integer()) return {integer->get(), where};
  if (const auto* real = node.as_floating_point()) return {real->get(), where};
  if (const auto* text = node.as_string()) return {text->get(), where};
  throw ConfigError(where, "no key takes a date or a time; put it in quotes to make it text");
}

Value parse(std::string_view text, const Location& origin) {
  if (has_endless_key(text)) refuse_nesting(origin);
  try {
    return convert(toml::parse(text), origin);
  } catch (const toml::parse_error& failure) {
    throw ConfigError(location_of(failure.source(), origin), "is not valid TOML: {}",
                      failure.description());
  }
}

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == 0x7f; }

bool is_bare_key(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-';
  });
}

std::string quoted(std::string_view text, bool keeps_lines) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    if (is_control(letter) && (letter != '\n' || !keeps_lines)) {
      result += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      result += letter;
    }
  }
  return keeps_lines ? "\"\"\"\n" + result + R"(""")" : '"' + result + '"';
}

}  // namespace

Value parse_toml(std::string_view text, Source source) {
  const auto shared = std::make_shared<const Source>(std::move(source));
  Value document = parse(text, {shared, 1, 1});
  document.where = {shared};
  return document;
}

Key parse_key(std::string_view text, const Location& where) {
  if (std::ranges::count(text, '.') >= deepest) refuse_nesting(where);
  if (Key parts = split(text, '.'); std::ranges::all_of(parts, is_bare_key)) return parts;
  Key key;
  try {
    const Value document = parse(fmt::format("{} = 0", text), {});
    for (const Value* value = &document; value->entries().size() == 1;) {
      key.push_back(value->entries().front().name);
      value = &value->entries().front().value;
    }
  } catch (const ConfigError&) {
    key.clear();
  }
  if (key.empty()) throw ConfigError(where, "'{}' is not a key such as learning.rate", text);
  return key;
}

std::pair<Key, Value> parse_assignment(std::string_view assignment, std::string_view option) {
  const Location where{std::make_shared<const Source>(
      Source{fmt::format("{} {}", option, assignment), std::filesystem::current_path()})};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw ConfigError(where, "expected KEY=VALUE");
  const Key key = parse_key(trim(assignment.substr(0, equals)), where);
  const std::string text(trim(assignment.substr(equals + 1)));
  try {
    return {key, parse("value = " + text, where).entries().at(0).value};
  } catch (const ConfigError&) {
    if (text.starts_with('[') || text.starts_with('{')) throw;
  }
  // Through the parser, which refuses text that could not be stored in a config.
  return {key, parse("value = " + quoted(text, false), where).entries().at(0).value};
}

std::string to_toml(const Key& key) {
  std::vector<std::string> parts;
  for (const std::string& name : key)
    parts.push_back(is_bare_key(name) ? name : quoted(name, false));
  return join(parts, ".");
}

std::string to_toml(const Value& value) {
  if (const auto* flag = value.as<bool>()) return *flag ? "true" : "false";
  if (const auto* integer = value.as<std::int64_t>()) return std::to_string(*integer);
  if (const auto* text = value.as<std::string>()) {
    return quoted(*text, text->find('\n') != std::string::npos);
  }
  if (const auto* real = value.as<double>()) {
    const std::string digits = fmt::format("{}", *real);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::vector<std::string> parts;
  if (const auto* list = value.as<Value::List>()) {
    for (const Value& item : *list) parts.push_back(to_toml(item));
    return '[' + join(parts, ", ") + ']';
  }
  for (const auto& [name, item] : value.entries()) {
    parts.push_back(to_toml(Key{name}) + " = " + to_toml(item));
  }
  return parts.empty() ? "{}" : "{ " + join(parts, ", ") + " }";
}

}  // namespace cortimap

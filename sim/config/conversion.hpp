#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "sim/config/range.hpp"
#include "sim/config/value.hpp"

namespace cortimap {

/// How a type of parameter is named in help, read from a config and written back.
/// `read` gives nothing for a value of the wrong type or outside the range.
template <class Type>
struct Conversion;

template <>
struct Conversion<bool> {
  static std::string allowed(const Range& /*range*/) { return "true or false"; }
  static std::optional<bool> read(const Value& value, const Range& /*range*/) {
    if (const auto* flag = value.as<bool>()) return *flag;
    return {};
  }
  static Value write(bool flag) { return {flag}; }
};

template <>
struct Conversion<double> {
  static std::string allowed(const Range& range) { return "a number" + range.text(); }
  static std::optional<double> read(const Value& value, const Range& range) {
    double number = NAN;
    if (const auto* real = value.as<double>()) number = *real;
    if (const auto* integer = value.as<std::int64_t>()) number = static_cast<double>(*integer);
    return range.contains(number) ? std::optional(number) : std::nullopt;
  }
  static Value write(double number) { return {number}; }
};

template <std::signed_integral Integer>
struct Conversion<Integer> {
  static std::string allowed(const Range& range) { return "a whole number" + range.text(); }
  static std::optional<Integer> read(const Value& value, const Range& range) {
    const auto number = Conversion<double>::read(value, range);
    if (!number) return {};
    if (const auto* integer = value.as<std::int64_t>()) return *integer;
    // TOML reads 1e6 as a real.
    if (*number != std::round(*number) || std::abs(*number) > 0x1p53) return {};
    return static_cast<Integer>(*number);
  }
  static Value write(Integer number) { return {static_cast<std::int64_t>(number)}; }
};

template <>
struct Conversion<std::string> {
  static std::string allowed(const Range& /*range*/) { return "text"; }
  static std::optional<std::string> read(const Value& value, const Range& /*range*/) {
    if (const auto* text = value.as<std::string>()) return *text;
    return {};
  }
  static Value write(const std::string& text) { return {text}; }
};

template <>
struct Conversion<Path> {
  static std::string allowed(const Range& /*range*/) { return "a path"; }
  static std::optional<Path> read(const Value& value, const Range& /*range*/) {
    const auto* text = value.as<std::string>();
    if (text == nullptr) return {};
    if (text->empty() || !value.where.source) return Path(*text);
    if (text->starts_with('$')) return in_named_folder(*text);
    return weakly_canonical(absolute(value.where.source->folder / *text));
  }
  static Value write(const Path& path) { return {path.string()}; }
};

/// A single item serves for a list of one.
template <class Item>
struct Conversion<std::vector<Item>> {
  static std::string allowed(const Range& range) {
    return "a list, each item " + Conversion<Item>::allowed(range);
  }
  static std::optional<std::vector<Item>> read(const Value& value, const Range& range) {
    const auto* list = value.as<Value::List>();
    std::vector<Item> items;
    for (const Value& written : list != nullptr ? *list : Value::List{value}) {
      const auto item = Conversion<Item>::read(written, range);
      if (!item) return {};
      items.push_back(*item);
    }
    return items;
  }
  static Value write(const std::vector<Item>& items) {
    Value::List list;
    for (const Item& item : items) list.push_back(Conversion<Item>::write(item));
    return {std::move(list)};
  }
};

/// Any table, for a parameter whose keys are the user's own.
template <>
struct Conversion<Value> {
  static std::string allowed(const Range& /*range*/) { return "a table"; }
  static std::optional<Value> read(const Value& value, const Range& /*range*/) {
    return value.as<Value::Entries>() != nullptr ? std::optional(value) : std::nullopt;
  }
  static Value write(const Value& table) { return table; }
};

}  // namespace cortimap

#pragma once

#include <algorithm>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "sim/config/value.hpp"

/// What ranks tell each other is a Value: a list of parts. Numbers go as their bytes, as all the
/// ranks run one program.
namespace cortimap {

template <class Type>
concept Plain = std::is_trivially_copyable_v<Type>;
template <class Type>
concept PlainList = Plain<typename Type::value_type> && !Plain<Type>;

template <class Part>
Value as_part(const Part& part) {
  if constexpr (std::is_same_v<Part, Value>) {
    return part;
  } else if constexpr (Plain<Part>) {
    return {std::string(reinterpret_cast<const char*>(&part), sizeof part)};
  } else if constexpr (PlainList<Part>) {
    return {std::string(reinterpret_cast<const char*>(part.data()), part.size() * sizeof part[0])};
  } else {
    Value::List items;
    for (const auto& item : part) items.push_back(as_part(item));
    return {std::move(items)};
  }
}

template <class Part>
Part from_part(const Value& value) {
  Part part{};
  if constexpr (std::is_same_v<Part, Value>) {
    part = value;
  } else if constexpr (Plain<Part>) {
    std::memcpy(static_cast<void*>(&part), value.as<std::string>()->data(), sizeof part);
  } else if constexpr (PlainList<Part>) {
    const std::string& bytes = *value.as<std::string>();
    part.resize(bytes.size() / sizeof part[0]);
    std::ranges::copy(bytes, reinterpret_cast<char*>(part.data()));
  } else {
    for (const Value& item : *value.as<Value::List>())
      part.push_back(from_part<typename Part::value_type>(item));
  }
  return part;
}

/// Each part is a Value, a plain struct or number, a string, or a vector of these.
template <class... Parts>
Value message_of(const Parts&... parts) {
  Value::List list;
  (list.push_back(as_part(parts)), ...);
  return {std::move(list)};
}

template <class... Parts>
std::tuple<Parts...> parts_in(const Value& message) {
  auto next = message.as<Value::List>()->begin();
  return {from_part<Parts>(*next++)...};
}

}  // namespace cortimap

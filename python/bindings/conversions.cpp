#include "python/bindings/conversions.hpp"

#include "sim/config/toml.hpp"

namespace cortimap::python {
namespace {

Value value_at(nb::handle object, const Location& where, int depth) {
  constexpr int deepest = 64;
  if (depth > deepest) throw ConfigError(where, "is nested more than {} deep", deepest);
  if (nb::hasattr(object, "tolist"))  // NumPy's arrays and scalars
    return value_at(object.attr("tolist")(), where, depth + 1);
  if (nb::isinstance<nb::bool_>(object)) return {nb::cast<bool>(object), where};
  if (nb::isinstance<nb::float_>(object)) return {nb::cast<double>(object), where};
  if (std::int64_t whole = 0; nb::try_cast(object, whole, false)) return {whole, where};
  if (nb::isinstance<nb::str>(object) || nb::hasattr(object, "__fspath__"))
    return {nb::cast<Path>(object).string(), where};
  if (nb::hasattr(object, "items")) {
    Value::Entries entries;
    for (const nb::handle item : object.attr("items")())
      entries.push_back(
          {nb::str(nb::object(item[0])).c_str(), value_at(item[1], where, depth + 1)});
    return {std::move(entries), where};
  }
  if (PySequence_Check(object.ptr()) == 0)
    throw ConfigError(where, "{} cannot be a value in a config", nb::repr(object).c_str());
  Value::List items;
  for (const nb::handle item : object) items.push_back(value_at(item, where, depth + 1));
  return {std::move(items), where};
}

}  // namespace

nb::tuple to_python(Array array) {
  nb::list dimensions;
  for (const Dimension& dimension : array.dimensions)
    dimensions.append(nb::make_tuple(dimension.name, dimension.size, dimension.labels));
  const auto convert = []<class Element>(std::vector<Element>& values) -> nb::object {
    if constexpr (std::is_arithmetic_v<Element>) {
      return to_numpy(std::move(values));
    } else {
      return nb::cast(values);
    }
  };
  return nb::make_tuple(std::visit(convert, array.values), dimensions, array.long_name,
                        array.units);
}

Array to_array(nb::handle array) {
  const auto text = [&](int i) { return nb::cast<std::string>(array[i]); };
  Array result{.name = text(0), .long_name = text(3), .units = text(4)};
  for (const auto& [name, size] : nb::cast<std::vector<std::pair<std::string, Index>>>(array[1]))
    result.dimensions.push_back({name, size});
  const nb::object values = array[2];
  if (Numbers<float> floats; nb::try_cast(values, floats, false)) {
    result.values = copy_of(floats);
  } else if (Numbers<std::int64_t> integers; nb::try_cast(values, integers, false)) {
    result.values = copy_of(integers);
  } else {
    result.values = copy_of(nb::cast<Numbers<double>>(values));
  }
  return result;
}

nb::object to_python(const Value& value) {
  return std::visit(
      []<class Type>(const Type& data) -> nb::object {
        if constexpr (std::is_same_v<Type, Value::Entries>) {
          nb::dict table;
          for (const auto& [name, entry] : data) table[name.c_str()] = to_python(entry);
          return table;
        } else if constexpr (std::is_same_v<Type, Value::List>) {
          nb::list items;
          for (const Value& item : data) items.append(to_python(item));
          return items;
        } else {
          return nb::cast(data);
        }
      },
      value.data);
}

Value to_value(nb::handle object, const std::string& name) {
  return value_at(
      object, {std::make_shared<const Source>(Source{name, std::filesystem::current_path()})}, 0);
}

std::vector<std::string> to_assignments(nb::handle settings) {
  const Value changes = to_value(settings, "set");
  std::vector<std::string> assignments;
  assignments.reserve(changes.entries().size());
  for (const auto& [key, value] : changes.entries())
    assignments.push_back(key + '=' + to_toml(value));
  return assignments;
}

}  // namespace cortimap::python

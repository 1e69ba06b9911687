#include "python/bindings/conversions.hpp"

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

Value to_value(nb::handle object, const std::string& name) {
  return value_at(
      object, {std::make_shared<const Source>(Source{name, std::filesystem::current_path()})}, 0);
}

}  // namespace cortimap::python

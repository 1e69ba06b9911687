#include "python/bindings/user_code.hpp"

#include "models/probe.hpp"
#include "sim/config/toml.hpp"

namespace cortimap::python {
namespace {

Range range_of(nb::handle parameter) {
  const auto limit = [&](const char* name) {
    return nb::cast<std::optional<double>>(parameter.attr(name));
  };
  Range range = Range::any();
  if (const auto low = limit("at_least")) range = Range::at_least(*low);
  if (const auto low = limit("above")) range = Range::above(*low);
  if (const auto high = limit("at_most")) range = range.at_most(*high);
  return range;
}

/// A parameter has the type of its default, or is a list of the type of its default's items.
Value declare_like(const Schema& schema, const std::string& name, const Value& fallback,
                   const Range& range, const std::string& meaning) {
  const auto declare = [&]<class Type>(const Type& /*example*/) {
    Type field = Conversion<Type>::read(fallback, Range::any()).value_or(Type{});
    schema.add(name, field, range, meaning);
    return Conversion<Type>::write(field);
  };
  const auto* list = fallback.as<Value::List>();
  return std::visit(
      [&]<class Item>(const Item& item) {
        if constexpr (std::is_arithmetic_v<Item> || std::is_same_v<Item, std::string>) {
          return list != nullptr ? declare(std::vector<Item>()) : declare(item);
        } else {
          return declare(Value());
        }
      },
      list == nullptr ? fallback.data : (list->empty() ? Value{0.0} : list->front()).data);
}

}  // namespace

Held::Held(nb::object object)
    : object_(new nb::object(std::move(object)), [](const nb::object* held) {
        const nb::gil_scoped_acquire locked;
        delete held;
      }) {}

void rethrow_for_engine(const nb::python_error& failure, std::optional<Step> step) {
  const nb::object describe = nb::module_::import_("cortimap._code").attr("described");
  throw UserCodeError(nb::cast<std::string>(describe(failure.value())), std::current_exception(),
                      step);
}

std::any PythonCode::kind(Role role, const Value& name) {
  const Source source = name.where.source ? *name.where.source : Source{};
  return in_python([&]() -> std::any {
    constexpr std::array roles{"model", "stimulus", "measure", "rule", "response"};
    const Held part(code_->attr("part")(roles.at(static_cast<std::size_t>(role)),
                                        *name.as<std::string>(), source.is_stored, source.folder));
    if (nb::isinstance<nb::str>(*part))
      throw ConfigError(name.where, "{}", nb::cast<std::string>(*part));
    switch (role) {
      case Role::model: return python_model(part);
      case Role::stimulus: return python_stimulus(part);
      case Role::probe: return python_measure(part);
      case Role::rule: return python_rule(part);
      case Role::response: return python_response(part);
    }
    throw InternalError("code has no such role");
  });
}

std::string PythonCode::checksum(const std::string& name) {
  return in_python([&] { return nb::cast<std::string>(code_->attr("checksum")(name)); });
}

void PythonCode::allow(const std::string& module) {
  in_python([&] { code_->attr("offer")(module); });
}

bool PythonCode::has_any() const {
  return in_python([&] { return nb::len(nb::handle(code_->attr("objects"))) > 0; });
}

PartArguments::PartArguments(const Held& part, const Schema& schema) {
  in_python([&] {
    for (const nb::handle item : part->attr("parameters").attr("items")()) {
      const auto name = nb::cast<std::string>(item[0]);
      const nb::object parameter = item[1];
      if (std::ranges::count(schema.declarations(), schema.key_of(name), &Declaration::key) > 0) {
        throw Error("{} needs another name for its parameter '{}', as the config has that key",
                    nb::cast<std::string>(part->attr("name")), schema.dotted(name));
      }
      const auto meaning = nb::cast<std::string>(parameter.attr("meaning"));
      const auto choices = nb::cast<std::vector<std::string>>(parameter.attr("choices"));
      const Value fallback = to_value(parameter.attr("default"), name);
      if (nb::hasattr(parameter, "end")) {
        Schedule schedule{nb::cast<double>(parameter.attr("default")),
                          nb::cast<double>(parameter.attr("end"))};
        schedule.declare(schema, name, range_of(parameter), meaning);
        if (schedule.is_constant()) fixed_.set({name}, {schedule.from});
        if (!schedule.is_constant()) schedules_.emplace_back(name, schedule);
      } else if (!choices.empty()) {
        Index chosen = std::ranges::find(choices, *fallback.as<std::string>()) - choices.begin();
        schema.choose(name, chosen, choices, meaning);
        fixed_.set({name}, {choices[chosen]});
      } else {
        fixed_.set({name}, declare_like(schema, name, fallback, range_of(parameter), meaning));
      }
    }
  });
}

nb::object PartArguments::fixed() const { return to_python(fixed_); }

nb::dict PartArguments::scheduled(Step step) const {
  nb::dict values;
  for (const auto& [name, schedule] : schedules_) values[name.c_str()] = schedule.at(step);
  return values;
}

Arrays to_arrays(nb::handle arrays) {
  Arrays all;
  for (const nb::handle array : arrays) all.push_back(to_array(array));
  return all;
}

Snapshot to_snapshot(nb::handle observed) {
  Snapshot snapshot{.maps = to_arrays(observed[1])};
  for (const nb::handle measure : nb::object(observed[0])) {
    const auto text = [&](int i) { return nb::cast<std::string>(measure[i]); };
    snapshot.measures.push_back({text(0), nb::cast<double>(measure[1]), text(2), text(3), text(4)});
  }
  return snapshot;
}

void bind_user_code(nb::module_& module) {
  nb::class_<PartArguments>(module, "Arguments")
      .def("fixed", &PartArguments::fixed)
      .def("scheduled", &PartArguments::scheduled);
}

}  // namespace cortimap::python

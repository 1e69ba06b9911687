#include "python/bindings/config.hpp"

#include "experiment/config/config.hpp"
#include "experiment/run/request.hpp"
#include "sim/config/toml.hpp"

namespace cortimap::python {

Config::Config(nb::handle given, const nb::object& allowed,
               const std::optional<std::string>& condition, const std::optional<Path>& log,
               std::optional<Step> step)
    : code(allowed), parent_log(log), parent_step(step) {
  const Value read = to_value(given, "the config");
  const auto* name = read.as<std::string>();
  value =
      starting_config(name != nullptr ? load_config(*name) : with_its_base(read), condition, log);
  if (step && !log) throw Error("step= goes with parent=");
}

void Config::take_stimuli_from_code(const std::string& name) {
  const Value* kind = value.find({"stimulus", "kind"});
  if (kind == nullptr || to_toml(*kind) != to_toml(Value{name})) value.erase("stimulus");
  apply_settings(value, {Value::Entries{{"stimulus.kind", {name}}}});
}

std::optional<BranchPoint> Config::parent() const {
  if (!parent_log) return {};
  return BranchPoint::for_config(value, *parent_log, parent_step);
}

Value Config::whole() const {
  const std::optional<BranchPoint> point = parent();
  return point ? point->branch(value) : value;
}

void Config::take_stimuli_from(const Path& file) {
  const Value* kind = value.find({"stimulus", "kind"});
  if (kind != nullptr && to_toml(*kind) != R"("file")" &&
      value.find({"stimulus", "path"}) == nullptr)
    value.erase("stimulus");
  apply_settings(value, {Value::Entries{{"stimulus.path", {absolute(file).string()}}}});
}

}  // namespace cortimap::python

#include "python/bindings/config.hpp"

#include "experiment/config/config.hpp"
#include "experiment/run/request.hpp"
#include "sim/config/toml.hpp"

namespace cortimap::python {

Config::Config(nb::handle given, const std::optional<std::string>& condition,
               const std::optional<Path>& parent_log, std::optional<Step> step) {
  const Value read = to_value(given, "the config");
  const auto* name = read.as<std::string>();
  value = starting_config(name != nullptr ? load_config(*name) : with_its_base(read), condition,
                          parent_log);
  if (step && !parent_log) throw Error("step= goes with parent=");
  if (parent_log) parent.emplace(*parent_log, step);
}

void Config::take_stimuli_from(const Path& file) {
  const Value* kind = value.find({"stimulus", "kind"});
  if (kind != nullptr && to_toml(*kind) != R"("file")" &&
      value.find({"stimulus", "path"}) == nullptr)
    value.erase("stimulus");
  apply_settings(value, {Value::Entries{{"stimulus.path", {absolute(file).string()}}}});
}

}  // namespace cortimap::python

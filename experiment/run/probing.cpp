#include "experiment/run/probing.hpp"

#include <algorithm>

#include "experiment/config/config.hpp"
#include "experiment/config/stored_config.hpp"
#include "experiment/config/unused_keys.hpp"
#include "experiment/run/branch.hpp"
#include "experiment/run/finding.hpp"
#include "models/catalogue.hpp"
#include "models/coordinates.hpp"
#include "models/probes/pattern_sweep.hpp"
#include "sim/config/toml.hpp"
#include "sim/core/spelling.hpp"

namespace cortimap {

MemoryLog probe_model(const Model& model, const CopyModel& copy, const RunHeader& header,
                      const Path& log, Step step, const std::string& name, const Value& settings) {
  const Value config = parse_stored_config(header.config, log);
  const Value* own = config.find({"probe", name});
  const std::vector<std::string> kinds = names_of(probe_kinds());
  if (own == nullptr && std::ranges::count(kinds, name) == 0)
    throw Error("'{}' is not a probe{}", name, suggestion(name, kinds));
  // A network has an orientation probe of its own.
  if (own == nullptr && name == "orientation") own = config.find({"measure"});
  Value table = own != nullptr ? *own : Value{};
  apply_settings(table, settings);
  const Schema schema = Schema(table).with_defaults(
      own == nullptr && name != "features" ? ProbedSheet::Parameters::defaults_in(config)
                                           : Value::Entries());
  const Builder<Probe> build = declare_probe(schema, name);
  drop_keys_of_replaced_choices(table, schema,
                                [&](const Schema& other) { declare_probe(other, name); });

  Context context{.seed = header.seed, .surface = model.input_space()};
  const std::unique_ptr<Probe> probe = build(context);
  Snapshot snapshot = probe->observe(model, {step, true, nullptr, copy});
  snapshot.step = step;
  return finding_of(header, log, fmt::format("The probe {} at step {}", name, with_commas(step)),
                    probe->figures(model), std::move(snapshot),
                    probe->inputs() + probe->coordinates(model));
}

MemoryLog probe_log(const Path& log, std::optional<Step> step, const std::string& name,
                    const std::vector<std::string>& assignments) {
  const RunLog run(log);
  const Step kept = run.state_step(step);
  Value config = config_in_force(run, kept);
  std::vector<std::string> for_model;
  Value settings;
  for (const std::string& assignment : assignments) {
    auto [key, value] = parse_assignment(assignment, spelt_source("set"));
    if (key.size() > 2 && key[0] == "probe" && key[1] == name)
      key.erase(key.begin(), key.begin() + 2);
    if (key.size() > 1 && config.find({key.front()}) != nullptr) {
      for_model.push_back(assignment);
    } else {
      settings.set({to_toml(key)}, std::move(value));
    }
  }
  apply_assignments(config, for_model);
  const CopyModel copy = [&](const Value& changes) {
    Value changed = config;
    apply_settings(changed, changes);
    return stored_model(run, kept, changed);
  };
  return probe_model(*stored_model(run, kept, config), copy, run.header(), log, kept, name,
                     settings);
}

}  // namespace cortimap

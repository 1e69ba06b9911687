#include "experiment/trained_map.hpp"

#include <algorithm>

#include "analysis/measures/ward.hpp"
#include "experiment/branch.hpp"
#include "sim/learning/lesion.hpp"
#include "sim/learning/rules.hpp"
#include "sim/stimuli/feature_treatment.hpp"

namespace cortimap {

TrainedMap TrainedMap::read(const RunLog& log, std::optional<Step> wanted) {
  const std::string name = log.path().string();
  if (log.header().model != "som" || !log.has("state/weights")) {
    throw Error("{}: is a run of '{}', and this needs a map from the som model", name,
                log.header().model);
  }
  const Step step = log.state_step(wanted);
  const auto numbers = [&](const std::string& array) {
    return log.has(array) ? log.read(array, step).numbers() : std::vector<double>{};
  };
  const auto integers = [&](const std::string& array) {
    const std::vector<double> values = numbers(array);
    return std::vector<std::int64_t>(values.begin(), values.end());
  };
  const auto texts = [&](const std::string& array) {
    return log.has(array) ? log.read(array, step).as<std::string>() : std::vector<std::string>{};
  };

  const Schema schema(config_in_force(log, step));
  Lattice::Parameters shape;
  OnlineRule rule;
  Lesion lesion;
  DataSource source;
  shape.declare(schema.section("lattice"));
  declare_rule(schema.section("learning"), rule);
  lesion.declare(schema.section("lesion"));
  if (log.has("inputs/feature_sources")) source.declare(schema.section("stimulus"));
  const Lattice lattice(shape);

  const Array stored = log.read("state/weights", step);
  const Dimension& features = stored.dimensions.back();
  Matrix weights(features.size, stored.as<float>());
  if (weights.rows != lattice.units())
    throw Error("{}: is damaged: its weights do not fit its lattice", name);
  std::vector<std::string> names = features.labels;
  for (Index f = std::ssize(names); f < features.size; ++f) names.push_back(std::to_string(f + 1));
  std::vector<std::string> sources = texts("inputs/feature_sources");
  const FeatureTreatment treatment = FeatureTreatment::from_inputs(
      [&](const std::string& input) { return numbers("inputs/" + input); });
  rule.unsearched = treatment.unsearched;

  Codebook codebook(lattice, rule, treatment.scaling.applied(weights), treatment.periods,
                    lesion.silenced_units(lattice));
  const bool has_ended = log.is_complete() && step == log.steps().back();
  const FrontEndKind* kind = front_end_of(schema.config());
  return {log.path(),
          std::move(source),
          names,
          sources.empty() ? names : sources,
          treatment.scaling,
          std::move(weights),
          std::move(codebook),
          integers("maps/label"),
          texts("inputs/label_names"),
          has_ended ? integers("final/hits") : Labels{},
          has_ended ? numbers("final/distance_quantiles") : std::vector<double>{},
          has_ended ? integers("final/cluster") : Labels{},
          kind,
          kind == nullptr ? nullptr : kind->restore(schema.section("stimulus"), log)};
}

std::string TrainedMap::label_of(Index unit) const {
  return labels.empty() || labels[unit] == unlabelled ? "" : label_names.at(labels[unit]);
}

Labels TrainedMap::clusters(std::optional<Index> count) const {
  if (!count) return {};
  if (*count > weights.rows)
    throw Error("--clusters is {}, but the map has {} units", *count, weights.rows);
  return WardTree(codebook.searched_weights(), hits.empty() ? Labels(weights.rows, 1) : hits)
      .cut(*count);
}

}  // namespace cortimap

#include "experiment/trained_map.hpp"

#include <algorithm>

#include "analysis/measures/ward.hpp"
#include "experiment/branch.hpp"
#include "sim/stimuli/feature_treatment.hpp"
#include "sim/stimuli/features.hpp"
#include "sim/stimuli/formats/columns.hpp"

namespace cortimap {

namespace {

/// The arrays of a log, checked against what a map needs of them. One that is absent is empty.
struct StoredArrays {
  static constexpr Index any_size = -1;
  const RunLog& log;
  Step step;

  void require(bool holds, const std::string& array) const {
    if (!holds)
      throw Error("{}: is damaged: '{}' does not fit the map", log.path().string(), array);
  }

  template <class Element>
  std::vector<Element> read(const std::string& array, Index size) const {
    if (!log.has(array)) return {};
    const Array stored = log.read(array, step);
    const bool holds_text = std::holds_alternative<std::vector<std::string>>(stored.values);
    require(holds_text != std::is_arithmetic_v<Element> &&
                (size == any_size || element_count(stored.dimensions) == size),
            array);
    if constexpr (std::is_arithmetic_v<Element>) {
      const std::vector<double> numbers = stored.numbers();
      return std::vector<Element>(numbers.begin(), numbers.end());
    } else {
      return stored.as<Element>();
    }
  }

  FeatureTreatment treatment(Index features) const {
    FeatureTreatment treatment = FeatureTreatment::from_inputs([&](const std::string& input) {
      return read<double>("inputs/" + input, input == "row_scaling" ? 3 : features);
    });
    const Scaling& scaling = treatment.scaling;
    require(scaling.offsets.size() == scaling.divisors.size(), "inputs/scale_divisor");
    require(scaling.smoothed_width >= 0, "inputs/row_scaling");
    return treatment;
  }
};

}  // namespace

MapParameters::MapParameters(const Schema& schema) {
  lattice.declare(schema.section("lattice"));
  learner.declare(schema, lattice.shape);
  lesion.declare(schema.section("lesion"));
}

TrainedMap TrainedMap::read(const RunLog& log, std::optional<Step> wanted) {
  const std::string name = log.path().string();
  if (log.header().model != "som" || !log.has("state/weights")) {
    throw Error("{}: is a run of '{}', and this needs a map from the som model", name,
                log.header().model);
  }
  const Step step = log.state_step(wanted);
  const StoredArrays arrays{log, step};
  const Schema schema(config_in_force(log, step));
  auto [shape, learner, lesion] = MapParameters(schema);
  DataSource source;
  if (log.has("inputs/feature_sources")) source.declare(schema.section("stimulus"));
  const Lattice lattice(shape);

  const Array stored = log.read("state/weights", step);
  const auto* values = std::get_if<std::vector<float>>(&stored.values);
  arrays.require(values != nullptr && !values->empty() && !stored.dimensions.empty() &&
                     std::ssize(*values) == lattice.units() * stored.dimensions.back().size,
                 "state/weights");
  const Dimension& features = stored.dimensions.back();
  Matrix weights(features.size, *values);
  arrays.require(features.labels.empty() || std::ssize(features.labels) == features.size,
                 "feature");
  const std::vector<std::string> names = features.labels.empty()
                                             ? names_of(formats::numbered_columns(features.size))
                                             : features.labels;
  std::vector<std::string> sources =
      arrays.read<std::string>("inputs/feature_sources", features.size);
  const FeatureTreatment treatment = arrays.treatment(features.size);
  Labels labels = arrays.read<std::int64_t>("maps/label", lattice.units());
  std::vector label_names = arrays.read<std::string>("inputs/label_names", StoredArrays::any_size);
  arrays.require(
      std::ranges::all_of(
          labels, [&](auto code) { return code >= unlabelled && code < std::ssize(label_names); }),
      "maps/label");
  learner.rule.unsearched = treatment.unsearched;

  Codebook codebook(lattice, learner.rule, treatment.scaling.applied(weights), treatment.periods,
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
          learner.is_lvq(),
          learner.pace.confined_to({0, step}).widths_at(step),
          std::move(labels),
          std::move(label_names),
          has_ended ? arrays.read<std::int64_t>("final/hits", lattice.units()) : Labels{},
          has_ended ? arrays.read<double>("final/distance_quantiles", StoredArrays::any_size)
                    : std::vector<double>{},
          has_ended ? arrays.read<std::int64_t>("final/cluster", lattice.units()) : Labels{},
          kind,
          kind == nullptr ? nullptr : kind->restore(schema.section("stimulus"), log)};
}

TrainedMap TrainedMap::of(const Value& config, Matrix weights) {
  const MapParameters parameters{Schema(config)};
  if (!std::ranges::all_of(weights.values, [](float w) { return std::isfinite(w); }))
    throw Error("a map's weights must all be finite");
  const std::vector<std::string> names = names_of(formats::numbered_columns(weights.columns));
  Codebook codebook(Lattice(parameters.lattice), parameters.learner.rule, weights);
  return {.features = names,
          .sources = names,
          .weights = std::move(weights),
          .codebook = std::move(codebook)};
}

void TrainedMap::take_codebook() {
  weights = scaling.undone(codebook.weights());
  distance_quantiles.clear();
  final_clusters.clear();
}

std::string_view TrainedMap::label_of(Index unit) const {
  if (labels.empty() || labels[unit] == unlabelled) return {};
  return label_names.at(labels[unit]);
}

Table TrainedMap::read_rows(const Path& path, ColumnChoice choice, const HeldTable* held) const {
  // What the training file had besides its features is no feature here either.
  choice.ignore = source.choice.ignore;
  for (const std::string& name : {source.choice.label, source.sample_weight}) {
    if (!name.empty() && name != choice.label && std::ranges::count(sources, name) == 0)
      choice.ignore.push_back(name);
  }
  std::ranges::copy(choice.ignore, std::back_inserter(choice.optional));
  for (const Index feature : codebook.rule().unsearched)
    choice.optional.push_back(sources[feature]);
  Table table = read_features(path, features, sources, choice, held);
  require_positive(table, scaling, path);
  return table;
}

Labels TrainedMap::clusters(std::optional<Index> count) const {
  if (!count) return {};
  if (*count < 1 || *count > weights.rows)
    throw Error("a map that has {} units cannot be cut into {} clusters", weights.rows, *count);
  return WardTree(codebook.searched_weights(), hits.empty() ? Labels(weights.rows, 1) : hits)
      .cut(*count);
}

}  // namespace cortimap

#include "models/kohonen/kohonen_learner.hpp"

#include <algorithm>

#include "analysis/measures/classification.hpp"
#include "models/model.hpp"
#include "sim/core/memory.hpp"
#include "sim/learning/batch.hpp"
#include "sim/learning/class_start.hpp"
#include "sim/learning/rules.hpp"

namespace cortimap {
namespace {

using Parameters = KohonenLearner::Parameters;
using Rule = Parameters::Rule;

/// The head of the rows, if they have labels.
const Table* labelled_rows(const Stimulus& stimulus) {
  const Rows* rows = stimulus.rows();
  return rows != nullptr && !rows->head().labels.empty() ? &rows->head() : nullptr;
}

Parameters checked(const Parameters& parameters, const Lattice& lattice, const Stimulus& stimulus) {
  const OnlineRule& rule = parameters.rule;
  check_rule(rule.competition, lattice.units(), "learning");
  require_room_for_weights(static_cast<double>(lattice.units()), stimulus.features());
  if (parameters.kind == Rule::online) return parameters;
  const auto refuse_if = [](bool is_set, const char* key) {
    if (is_set)
      throw ParameterError(fmt::format("learning.{}", key),
                           "can have this value only with the online rule");
  };
  refuse_if(rule.competition.winners > 1, "winners");
  refuse_if(rule.competition.conscience, "conscience");
  refuse_if(rule.competition.share_ties, "share_ties");
  refuse_if(rule.competition.lateral_inhibition > 0, "lateral_inhibition");
  refuse_if(rule.leak > 0, "leak");
  refuse_if(rule.adaptation != Adaptation::toward, "adaptation");
  refuse_if(rule.neighbourhood.shape == Neighbourhood::Shape::mexican_hat, "neighbourhood");
  if (parameters.is_lvq()) {
    refuse_if(rule.metric == Metric::inner_product || rule.metric == Metric::cosine, "metric");
    if (labelled_rows(stimulus) == nullptr)
      throw ParameterError("learning.rule", "needs a data file with labels");
  } else if (std::ranges::any_of(stimulus.space().periods,
                                 [](float period) { return period > 0; })) {
    throw ParameterError("learning.rule",
                         "cannot be batch where features wrap round, as those have no mean");
  }
  return parameters;
}

Codebook first_codebook(const Parameters& parameters, const Lattice& lattice,
                        const Stimulus& stimulus, const Lesion& lesion, Context& context,
                        Labels& classes) {
  OnlineRule rule = parameters.rule;
  rule.unsearched = stimulus.space().unsearched;
  Matrix weights;
  if (parameters.start.kind == Start::Kind::classes) {
    Table typical = typical_samples(stimulus, lattice.units());
    weights = std::move(typical.values);
    if (!classes.empty()) classes = std::move(typical.labels);
  } else {
    weights = parameters.start.weights(lattice, stimulus, context);
  }
  return {lattice, rule, weights, stimulus.space().periods, lesion.silenced_units(lattice)};
}

}  // namespace

bool Parameters::asks_for_batch(const Schema& schema) {
  const Value* given = schema.section("learning").given("rule");
  return given != nullptr && Conversion<std::string>::read(*given, Range::any()) == "batch";
}

void Parameters::declare(const Schema& schema, const std::vector<Index>& lattice_shape) {
  const Schema learning = schema.section("learning");
  learning.choose(
      "rule", kind, {"online", "batch", "lvq1", "olvq1", "lvq2.1", "lvq3"},
      "Weights move after every stimulus; go to weighted means after every pass; or, by an LVQ "
      "rule, learn to tell labelled classes apart.");
  const Index side = lattice_shape.empty() ? 1 : std::ranges::max(lattice_shape);
  schedules.sigma = {std::max(1.0, static_cast<double>(side) / 2), side > 4 ? 1 : 0.25};
  if (is_lvq()) {
    start.kind = Start::Kind::classes;
    lvq.kind = static_cast<Lvq::Kind>(static_cast<int>(kind) - static_cast<int>(Rule::lvq1));
    schedules.rate = kind == Rule::olvq1 ? Schedule::constant(0.3)
                                         : Schedule{kind == Rule::lvq1 ? 0.1 : 0.03, 0};
  }
  start.declare(schema.section("start"));
  schedules.declare(learning);
  declare_rule(learning, rule);
  lvq.declare(learning);
  learning.add("batch_size", batch_size, Range::at_least(1).at_most(1e8),
               "For the batch rule on generated stimuli: how many are drawn, once.");

  LearningSchedules::limit_to_axes(schema, "learning", std::ssize(lattice_shape));
  learning.applies_only(kind != Rule::batch, {"rate"}, "rule", "to the online and LVQ rules");
  learning.applies_only(kind == Rule::batch, {"batch_size"}, "rule", R"(with rule = "batch")");
  learning.applies_only(
      !is_lvq(), {"sigma", "layer_sigma", "row_sigma", "column_sigma", "neighbourhood", "reach"},
      "rule", "to the online and batch rules");
  learning.applies_only(is_lvq() && lvq.kind != Lvq::Kind::lvq1 && lvq.kind != Lvq::Kind::olvq1,
                        {"window"}, "rule", "to LVQ2.1 and LVQ3");
  learning.applies_only(is_lvq() && lvq.kind == Lvq::Kind::lvq3, {"epsilon"}, "rule", "to LVQ3");
  const Schema first = schema.section("start");
  first.applies_only(start.kind == Start::Kind::random || start.kind == Start::Kind::ordered,
                     {"low", "high", "noise"}, "kind", R"(with kind = "random" or "ordered")");
  first.applies_only(start.kind == Start::Kind::file, {"path"}, "kind", R"(with kind = "file")");
}

KohonenLearner::KohonenLearner(const Parameters& parameters, const Lattice& lattice,
                               const Stimulus& stimulus, const Lesion& lesion, Context& context)
    : parameters_(checked(parameters, lattice, stimulus)),
      stimulus_(&stimulus),
      schedules_(parameters.kind == Rule::batch ? parameters.schedules.by_passes()
                                                : parameters.schedules),
      presenter_(stimulus, lesion),
      classes_(labelled_rows(stimulus) != nullptr ? lattice.units() : 0, unlabelled),
      own_rates_(classes_.size()),
      codebook_(first_codebook(parameters, lattice, stimulus, lesion, context, classes_)) {
  if (parameters.kind == Rule::online) codebook_.allow_delays();
  const bool is_finite = stimulus.rows() != nullptr;
  if (parameters.kind != Rule::batch || (is_finite && parameters.takes_passes(lesion))) return;
  constexpr Index bytes_per_row = 16;  // its label and its winner
  require_memory(
      static_cast<double>(parameters.batch_size * (4 * stimulus.features() + bytes_per_row)),
      "learning.batch_size");
  Table seen =
      is_finite ? *stimulus.table() : stimulus.sample(parameters.batch_size, Purpose::stimulus);
  ReceptorLesion(lesion, stimulus).apply(seen.values);
  batch_ = rows_of(std::move(seen));
}

void KohonenLearner::advance(StepRange steps) {
  if (parameters_.kind != Rule::olvq1) std::ranges::fill(own_rates_, 0.0F);
  if (!parameters_.is_lvq()) std::ranges::fill(classes_, unlabelled);
  if (parameters_.is_lvq()) {
    advance_lvq(steps);
  } else if (parameters_.kind == Rule::batch) {
    advance_batch(steps);
  } else {
    presenter_.present(
        steps,
        [&](Block& block) {
          schedules_.set(block);
          codebook_.learn(block);
        },
        codebook_.flush_interval());
  }
}

void KohonenLearner::advance_lvq(StepRange steps) {
  if (classes() == nullptr) {
    const Table& table = *stimulus_->table();
    classes_ = completed_labels(
        codebook_.searched_weights(),
        majority_labels(std::ssize(classes_), votes_of(codebook_.match(table.values), table.labels,
                                                       table.sample_weights)),
        codebook_.rule().metric);
  }
  presenter_.present(steps, [&](Block& block) {
    schedules_.set_unweighted(block);
    parameters_.lvq.learn(codebook_, block, classes_, own_rates_);
  });
}

void KohonenLearner::advance_batch(StepRange passes) {
  const Rows* rows = batch_ != nullptr ? batch_.get() : stimulus_->rows();
  if (rows == nullptr) throw InternalError("the batch rule has no rows");
  for (Step pass = passes.begin; pass < passes.end; ++pass)
    learn_batch(codebook_, *rows, schedules_.widths_at(pass));
}

const Labels* KohonenLearner::classes() const {
  return classes_.empty() || classes_.front() == unlabelled ? nullptr : &classes_;
}

Arrays KohonenLearner::state(bool is_exact) const {
  const InputSpace& space = stimulus_->space();
  const Dimensions lattice = codebook_.lattice().dimensions();
  Matrix weights = is_exact ? codebook_.weights() : space.scaling.undone(codebook_.weights());
  Arrays arrays;
  arrays.push_back({is_exact ? "scaled_weights" : "weights", lattice + Dimensions{space.features},
                    std::move(weights.values), "weight", space.units});
  arrays.push_back(wins_array("wins", lattice, codebook_.wins()));
  if (classes_.empty()) return arrays;
  arrays.push_back({"classes", lattice, classes_, "each unit's class under LVQ, or -1"});
  arrays.push_back({"rates", lattice, own_rates_, "each unit's rate under OLVQ1, or 0"});
  return arrays;
}

void KohonenLearner::restore(const Arrays& state) {
  const InputSpace& space = stimulus_->space();
  const Array* exact = find_array(state, "scaled_weights");
  Matrix weights(space.features.size,
                 (exact != nullptr ? *exact : array_named(state, "weights")).as<float>());
  if (exact == nullptr) weights = space.scaling.applied(std::move(weights));
  codebook_.restore(weights, array_named(state, "wins").as<std::int64_t>());
  if (classes_.empty()) return;
  classes_ = array_named(state, "classes").as<std::int64_t>();
  own_rates_ = array_named(state, "rates").as<float>();
  const auto [least, most] = std::ranges::minmax(classes_);
  if (least < unlabelled || most >= std::ssize(labelled_rows(*stimulus_)->label_names))
    throw Error("a unit has a class that the data lack");
}

}  // namespace cortimap

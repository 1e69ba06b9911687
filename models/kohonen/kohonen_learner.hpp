#pragma once

#include "analysis/measures/labelling.hpp"
#include "sim/learning/learning_schedules.hpp"
#include "sim/learning/lvq.hpp"
#include "sim/learning/presenter.hpp"
#include "sim/learning/start.hpp"

namespace cortimap {

/// A codebook under whichever rule the config chooses: online, batch, or one of the LVQ rules.
/// Where the stimuli are a labelled table, the state has room for LVQ whatever the rule, so that a
/// phase can switch.
class KohonenLearner {
 public:
  struct Parameters {
    enum class Rule { online, batch, lvq1, olvq1, lvq2_1, lvq3 };

    Start start;
    Rule kind = Rule::online;
    LearningSchedules schedules{.rate = {0.5, 0.01}};
    OnlineRule rule;
    Lvq lvq;
    Index batch_size = 10'000;

    static bool asks_for_batch(const Schema& schema);
    /// Declares [start] and [learning].
    void declare(const Schema& schema, const std::vector<Index>& lattice_shape);
    bool is_lvq() const { return kind > Rule::batch; }
    /// Whether it needs only passes over the stimuli as they are.
    bool takes_passes(const Lesion& lesion) const {
      return kind == Rule::batch && Lesion::regions_in(lesion.receptors).empty();
    }
  };

  /// The stimulus must outlive it.
  KohonenLearner(const Parameters& parameters, const Lattice& lattice, const Stimulus& stimulus,
                 const Lesion& lesion, Context& context);

  void advance(StepRange steps);

  const Codebook& codebook() const { return codebook_; }
  const LearningSchedules& schedules() const { return schedules_; }
  const Presenter& presenter() const { return presenter_; }
  /// Null where the rule needs labels or whole passes.
  Presenter* online_presenter() {
    return parameters_.kind == Parameters::Rule::online ? &presenter_ : nullptr;
  }
  void set_schedules(const LearningSchedules& schedules) {
    schedules_ = is_batch() ? schedules.by_passes() : schedules;
  }
  bool is_batch() const { return parameters_.kind == Parameters::Rule::batch; }
  bool cooperates() const { return !parameters_.is_lvq() && schedules_.widths_at(0) != Widths{}; }
  /// Null unless LVQ has fixed each unit's class.
  const Labels* classes() const;

  /// Undoing the scaling rounds, so the exact state holds the weights as they are.
  Arrays state(bool is_exact) const;
  void restore(const Arrays& state);

 private:
  void advance_lvq(StepRange steps);
  void advance_batch(StepRange passes);

  Parameters parameters_;
  const Stimulus* stimulus_;
  LearningSchedules schedules_;
  Presenter presenter_;
  Labels classes_;
  std::vector<float> own_rates_;
  Codebook codebook_;
  std::shared_ptr<const Rows> batch_;  ///< where the passes are not over the table as it is
};

}  // namespace cortimap

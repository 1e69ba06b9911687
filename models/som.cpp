#include <algorithm>

#include "analysis/measures/map_quality.hpp"
#include "models/catalogue.hpp"
#include "models/step_by_step.hpp"
#include "models/subject.hpp"
#include "sim/learning/pace.hpp"
#include "sim/learning/presenter.hpp"
#include "sim/learning/rules.hpp"
#include "sim/learning/start.hpp"

namespace cortimap {
namespace {

constexpr const char* about =
    R"(Kohonen's self-organising map. Each unit of a lattice has a weight vector w. For each stimulus x:

    competition   the winner g is the unit whose w is nearest to x
    cooperation   h = exp(-d^2 / (2 sigma^2)), for a unit at the distance d from g on the lattice
    adaptation    w += rate h (x - w)

The config may choose another metric, neighbourhood or adaptation. With sigma = 0 this is simple competitive learning. Source: Kohonen (1982), Biological Cybernetics 43, 59-69.)";

class Som : public Model {
 public:
  struct Parameters {
    enum class Rule { online };

    Lattice::Parameters lattice;
    Builder<Subject> subject;
    Start start;
    Rule kind = Rule::online;
    Pace pace{.rate = {0.5, 0.01}};
    OnlineRule rule;
    Lesion lesion;
    bool step_by_step = false;

    void declare(const Schema& schema) {
      declare_steps(schema, 100'000);
      lattice.declare(schema.section("lattice"));
      subject = declare_subject(schema.section("stimulus"), "uniform");
      start.declare(schema.section("start"));
      const Schema learning = schema.section("learning");
      learning.choose("rule", kind, {"online"}, "Weights change after every stimulus.");
      const Index side = lattice.shape.empty() ? 1 : std::ranges::max(lattice.shape);
      pace.sigma = {std::max(1.0, static_cast<double>(side) / 2), side > 4 ? 1 : 0.25};
      pace.declare(learning);
      declare_rule(learning, rule);
      lesion.declare(schema.section("lesion"));
      schema.section("record").add(
          "step_by_step", step_by_step,
          "At each snapshot, show the next stimulus, each unit's field, the "
          "winner, its neighbourhood and the move that follows.");
    }
  };

  Som(const Parameters& parameters, Context& context)
      : lattice_(parameters.lattice),
        subject_(build_subject(parameters, context)),
        pace_(parameters.pace),
        presenter_(subject_->stimulus(), parameters.lesion),
        codebook_(first_codebook(parameters, context)),
        step_by_step_(parameters.step_by_step) {}

  void advance(StepRange steps) override {
    presenter_.present(steps, [&](Block& block) {
      pace_.set(block);
      codebook_.learn(block);
    });
  }

  Arrays state() const override {
    return state_with("weights", input_space().scaling.undone(codebook_.weights()));
  }

  /// Undoing the scaling rounds, so a checkpoint holds the weights as they are.
  Arrays exact_state() const override { return state_with("scaled_weights", codebook_.weights()); }

  void restore(const Arrays& state) override {
    const Array* exact = find_array(state, "scaled_weights");
    Matrix weights(input_space().features.size,
                   (exact ? *exact : array_named(state, "weights")).as<float>());
    if (exact == nullptr) weights = input_space().scaling.applied(std::move(weights));
    codebook_.restore(weights, array_named(state, "wins").as<std::int64_t>());
  }

  Snapshot observe(const Occasion& occasion) const override {
    const Matrix weights = codebook_.weights();
    const Table& probes = subject_->probes(occasion.is_last);
    const Winners winners = codebook_.match(probes.values, 2);
    const std::vector<std::int64_t> won = hits(lattice_.units(), winners);
    std::vector<float> won_share(won.size());
    std::ranges::transform(won, won_share.begin(),
                           [&](Index count) { return 100 * share(count, winners.stimuli()); });
    const std::string units = input_space().scaling.is_identity() ? input_space().units : "1";

    Snapshot snapshot;
    subject_->observe({codebook_, weights, probes, winners, occasion}, snapshot);
    snapshot.measures.insert(
        snapshot.measures.end(),
        {{"quantisation_error",
          quantisation_error(weights, probes.values, winners, input_space().periods),
          "mean distance from a stimulus to its winner", units},
         {"topographic_error", topographic_error(lattice_, winners),
          "share of stimuli whose two best units do not touch"},
         {"dead_units", static_cast<double>(std::ranges::count(won, 0)),
          "units that win no test stimulus"}});
    snapshot.maps.push_back({"u_matrix", lattice_.dimensions(),
                             u_matrix(lattice_, weights, input_space().periods),
                             "distance to neighbours", units});
    snapshot.maps.push_back(
        {"hits", lattice_.dimensions(), std::move(won_share), "stimuli won", "%"});
    if (step_by_step_) {
      presenter_.present({occasion.step, occasion.step + 1}, [&](Block& block) {
        pace_.set(block);
        observe_next_step(codebook_, input_space(), block, snapshot);
      });
    }
    return snapshot;
  }

  Arrays inputs() const override {
    Arrays arrays = subject_->inputs();
    if (const Scaling& scaling = input_space().scaling; !scaling.is_identity()) {
      arrays.push_back({"scale_offset",
                        {input_space().features},
                        scaling.offsets,
                        "subtracted from each feature"});
      arrays.push_back({"scale_divisor",
                        {input_space().features},
                        scaling.divisors,
                        "then divides each feature"});
    }
    return arrays;
  }

  std::vector<Figure> figures() const override {
    std::vector<Figure> figures = subject_->figures(lattice_);
    // With no neighbourhood, the order of the units on the lattice means nothing.
    const bool cooperates = pace_.widths_at(0) != Widths{};
    for (Figure& figure : figures) figure.links = figure.links && cooperates;
    if (step_by_step_) return step_by_step_figures(codebook_, std::move(figures));
    if (cooperates) {
      figures.push_back(
          on(lattice_, {.name = "u_matrix",
                        .title = "U-matrix",
                        .caption = "How far each unit's weights are from its neighbours'. "
                                   "Ridges are borders between clusters.",
                        .array = "maps/u_matrix",
                        .scales_from_end = true}));
    }
    figures.push_back(on(lattice_, {.name = "hits",
                                    .title = "Hits",
                                    .caption = "The share of the test stimuli that each unit wins.",
                                    .array = "maps/hits",
                                    .scales_from_end = true}));
    return figures;
  }

  const InputSpace& input_space() const override { return subject_->stimulus().space(); }

  Response respond(std::span<const float> stimulus) const override {
    const Matrix felt = presenter_.felt(stimulus);
    const Winners winners = codebook_.match(felt, codebook_.rule().contest.winners);
    Response response;
    response.add(lattice_, fields_array("field", codebook_, felt.row(0)), "Before competition");
    response.add(lattice_,
                 {"winner", lattice_.dimensions(), codebook_.pulls(winners.units, {}), "activity"},
                 "After it");
    return response;
  }

 private:
  std::unique_ptr<Subject> build_subject(const Parameters& parameters, Context& context) const {
    context.lattice = lattice_;
    return parameters.subject(context);
  }

  Codebook first_codebook(const Parameters& parameters, Context& context) const {
    check_rule(parameters.rule.contest, lattice_.units(), "learning");
    require_room_for_weights(static_cast<double>(lattice_.units()), input_space().features.size);
    return {lattice_, parameters.rule,
            parameters.start.weights(lattice_, subject_->stimulus(), context),
            input_space().periods, parameters.lesion.silenced_units(lattice_)};
  }

  Arrays state_with(std::string name, Matrix weights) const {
    return {{std::move(name), lattice_.dimensions() + Dimensions{input_space().features},
             std::move(weights.values), "weight", input_space().units},
            wins_array("wins", lattice_.dimensions(), codebook_.wins())};
  }

  Lattice lattice_;
  std::unique_ptr<Subject> subject_;
  Pace pace_;
  Presenter presenter_;
  Codebook codebook_;
  bool step_by_step_;
};

}  // namespace

Kind<Model> som_model() {
  return Kind<Model>::of<Som>(
      "som", "Kohonen's self-organising map, on generated stimuli or your own data", about);
}

}  // namespace cortimap

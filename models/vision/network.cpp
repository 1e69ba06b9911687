#include "sim/network/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/catalogue.hpp"
#include "models/coordinates.hpp"
#include "models/probes/feature_map.hpp"
#include "models/receptor_input.hpp"
#include "models/vision/network_coordinates.hpp"

namespace cortimap {
namespace {

constexpr const char* about_network =
    R"(Sheets of rate-coded units, joined by local projections as the config wires them. A sheet that no other drives is an eye. For each stimulus, sheet by sheet:

    drive          A = sum of strength (W x), over the projections from other sheets
    settling       from y = 0, repeat y = max(0, A + sum of strength (W y) - threshold)
    gain control   y = y / (constant + strength (G y) / constant), with a Gaussian pool G

Then each projection that learns adds rate / n times the product of the two activities to a weight, and scales each unit's weights to the sum 1. Homeostasis moves each threshold toward a target for the unit's average activity.

These are the equations of GCAL: Stevens, Law, Antolik and Bednar (2013), Journal of Neuroscience 33, 15747-15766. We depart from its program in one detail: a field's first Gaussian is centred on its middle unit, not on its own unit's exact position.)";

InputSpace eyes_of(const Wiring& wiring) {
  const Index count = wiring.input_count();
  const SheetGeometry retina = wiring.geometry(0);
  if (count > 2 || count == std::ssize(wiring.sheets) || wiring.geometry(count - 1) != retina) {
    throw ParameterError("sheet",
                         "needs one or two eyes of one size, which no projection drives, and a "
                         "sheet that they drive");
  }
  InputSpace space = InputSpace::of_eyes(count, retina.size, retina.size);
  space.density = retina.density();
  space.wraps = retina.is_periodic;
  return space;
}

/// Its sheets that respond are those after the eyes.
class NetworkModel : public Model {
 public:
  struct Parameters {
    Wiring wiring;
    Builder<Subject> subject;
    FeatureMapProbe::OrientationParameters probe;
    Lesion lesion;

    void declare(const Schema& schema) {
      declare_steps(schema, 2000);
      wiring.declare(schema);
      subject = declare_subject_for_surface(schema.section("stimulus"), "blobs");
      Scene::limit_to_eyes(schema, wiring.input_count(), "stimulus.", "sheet");
      probe.declare(schema.section("measure"));
      lesion.declare(schema.section("lesion"));
    }
  };

  NetworkModel(const Parameters& parameters, Context& context)
      : network_(Network::on_cpu(parameters.wiring.checked(), context.seed)),
        input_(parameters.subject, eyes_of(wiring()), parameters.lesion, context),
        probe_(parameters.probe, context),
        probed_(parameters.probe.sheet) {
    apply(parameters.lesion);
  }

  bool update(const Parameters& parameters, const ChangedKeys& changed, Context& context) {
    Wiring other = parameters.wiring.checked();
    if (changed.include("measure") || !ReceptorInput::keeps_its_shape(changed) ||
        !other.has_same_state_as(wiring()))
      return false;
    network_->rewire(std::move(other));
    input_ = ReceptorInput(parameters.subject, eyes_of(wiring()), parameters.lesion, context);
    apply(parameters.lesion);
    for (Index i = eyes(); i < sheet_count(); ++i) restore_sheet(i, network_->excitability(i));
    return true;
  }

  void advance(StepRange steps) override {
    input_.presenter().present(steps, [&](Block& block) { network_->learn(block); });
    for (Index i = eyes(); i < sheet_count(); ++i) {
      if (std::ranges::all_of(network_->excitability(i).averages,
                              [](float y) { return y < 1e18F; }))
        continue;
      throw RunError("the activity of {} had diverged by step {}; weaken its lateral excitation",
                     name_of(i), steps.end);
    }
  }

  Arrays state() const override { return state_of(false); }
  Arrays exact_state() const override { return state_of(true); }

  void restore(const Arrays& state) override {
    const auto values = [&](const std::string& name) -> const std::vector<float>& {
      return array_named(state, name).as<float>();
    };
    for (Index i = eyes(); i < sheet_count(); ++i)
      restore_sheet(i, {values(name_of(i) + "/threshold"), values(name_of(i) + "/average")});
    for (const Index i : learning_projections()) {
      const std::string& name = wiring().projections[i].name;
      const bool has_sums = find_array(state, name + "/sums") != nullptr;
      network_->set_weights(i, values(name + "/weights"),
                            has_sums ? values(name + "/sums") : std::span<const float>());
    }
  }

  Snapshot observe(const ObservationTime& when) const override {
    Snapshot snapshot = probe_.observe(*this, when);
    const ProbedSheet probed(probed_, *this);
    const auto [thresholds, averages] = network_->excitability(eyes() + probed.request.sheet);
    const auto mean_of = [](const std::vector<float>& values) {
      return std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    };
    snapshot.measures.push_back(
        {"mean_activity", mean_of(averages), "running average of activity, over the sheet"});
    snapshot.measures.push_back(
        {"mean_threshold", mean_of(thresholds), "threshold, over the sheet"});
    for (const Index i : learning_projections(probed.sheet.name))
      snapshot.maps.push_back(sample_fields(i, probed));
    return snapshot;
  }

  Arrays inputs() const override {
    return probe_.inputs() + probe_.coordinates(*this) + receptor_coordinates(input_space()) +
           network_coordinates(wiring(), ProbedSheet(probed_, *this));
  }

  std::vector<Figure> figures() const override {
    std::vector<Figure> figures = probe_.figures(*this);
    for (const Index i : learning_projections(ProbedSheet(probed_, *this).sheet.name)) {
      const std::string& name = wiring().projections[i].name;
      const std::vector<std::string>& from = wiring().projections[i].from;
      const bool has_pairs = from.size() % 2 == 0;
      figures.insert(figures.end() - 1,
                     {.name = name,
                      .kind = Figure::Kind::gallery,
                      .title = "Connection fields: " + name,
                      .caption = fmt::format("The weights from {} of units spread evenly over the "
                                             "map, each on a scale of its own.",
                                             join(from, ", ")),
                      .array = fmt::format("maps/{}_fields", name),
                      .colours = has_pairs ? Colours::diverging : Colours::sequential,
                      .range_ends = has_pairs ? Key{from[0], from[1]} : Key{},
                      .scales_each_unit = true});
    }
    return figures;
  }

  const InputSpace& input_space() const override { return input_.space(); }
  Presenter* presenter() override { return &input_.presenter(); }

  std::vector<SheetInfo> sheets() const override {
    std::vector<SheetInfo> all;
    for (Index i = eyes(); i < sheet_count(); ++i)
      all.push_back({name_of(i), lattice_of(i), wiring().geometry(i), wiring().reach_of(i)});
    return all;
  }

  Matrix respond(const Matrix& stimuli, const ResponseRequest& request) const override {
    return network_->respond(input_.presenter().preprocessed(stimuli, request.heeds_lesion),
                             {eyes() + request.sheet, request.is_settled, request.heeds_lesion});
  }

  Response show_response(const Matrix& stimulus) const override {
    Response response;
    for (Index i = eyes(); i < sheet_count(); ++i) {
      const SheetParameters& sheet = wiring().sheets[i];
      const Lattice lattice = wiring().geometry(i).lattice();
      const bool settles = std::ranges::any_of(wiring().projections, [&](const auto& projection) {
        return projection.to == sheet.name && projection.is_lateral();
      });
      if (settles || sheet.gain_control) {
        std::vector<float> before = respond(stimulus, {i - eyes(), false}).values;
        std::ranges::transform(
            before, network_->excitability(i).thresholds, before.begin(),
            [](float drive, float threshold) { return std::max(drive - threshold, 0.0F); });
        for (const Index unit : i == lesioned_ ? silenced_ : std::vector<Index>()) before[unit] = 0;
        response.add(
            lattice, {sheet.name + "_before", units_of(i), before, "activity"},
            fmt::format("{} before {}", sheet.name, settles ? "settling" : "gain control"));
      }
      const Matrix activity(wiring().geometry(i).size, respond(stimulus, {i - eyes()}).values);
      response.add(lattice, {sheet.name, units_of(i), activity.values, "activity"}, sheet.name);
      // The rim, whose gain pool is cropped, can be many times as active as all the rest.
      if (sheet.gain_control)
        response.figures.back().range =
            range_inside(activity, wiring().geometry(i).whole_units(sheet.gain_radius));
    }
    return response;
  }

 private:
  const Wiring& wiring() const { return network_->wiring(); }
  Index eyes() const { return input_.space().channels(); }
  Index sheet_count() const { return std::ssize(wiring().sheets); }
  const std::string& name_of(Index sheet) const { return wiring().sheets[sheet].name; }

  Lattice lattice_of(Index sheet) const {
    const Index size = wiring().geometry(sheet).size;
    return Lattice({.shape = {size, size}, .periodic = {wiring().periodic}});
  }
  Dimensions units_of(Index sheet) const {
    const Index size = wiring().geometry(sheet).size;
    return {{name_of(sheet) + "_row", size}, {name_of(sheet) + "_column", size}};
  }
  Dimensions field_of(const ProjectionParameters& projection) const {
    const Index across = 2 * wiring().field_radius(projection) + 1;
    return {{projection.name + "_y", across}, {projection.name + "_x", across}};
  }

  /// All, or those to one sheet.
  std::vector<Index> learning_projections(const std::string& to = "") const {
    std::vector<Index> found;
    for (Index i = 0; i < std::ssize(wiring().projections); ++i) {
      const ProjectionParameters& projection = wiring().projections[i];
      if (projection.learns() && (to.empty() || projection.to == to)) found.push_back(i);
    }
    return found;
  }

  void apply(Lesion lesion) {
    lesioned_ = sheet_count() - 1;
    if (const Value* name = lesion.sheet.find({"name"})) {
      const std::string key = "lesion.sheet.name";
      lesioned_ = wiring().sheet_index(
          Conversion<std::string>::read(*name, Range::any()).value_or(""), key);
      if (lesioned_ < eyes())
        throw ParameterError(key, "is an eye; silence its receptors with lesion.receptors");
      lesion.sheet.erase("name");
      if (lesion.sheet.entries().empty()) throw ParameterError(key, "needs a region beside it");
    }
    silenced_ =
        lesion.silenced_units(lattice_of(lesioned_), wiring().geometry(lesioned_).density());
    network_->silence(lesioned_, silenced_, lesion.silent_receptors(input_.space()));
  }

  /// Without homeostasis the threshold is a parameter, which a phase may change.
  void restore_sheet(Index index, Network::Excitability values) {
    const SheetParameters& sheet = wiring().sheets[index];
    const bool has_adapted = std::ranges::adjacent_find(values.thresholds, std::not_equal_to{}) !=
                             values.thresholds.end();
    if (!sheet.homeostasis && !has_adapted)
      std::ranges::fill(values.thresholds, static_cast<float>(sheet.threshold));
    network_->set_excitability(index, std::move(values));
  }

  static std::vector<double> range_inside(const Matrix& activity, Index rim) {
    double peak = 0;
    for (Index row = rim; row < activity.rows - rim; ++row) {
      for (Index column = rim; column < activity.columns - rim; ++column)
        peak = std::max<double>(peak, activity(row, column));
    }
    return peak > 1e-6 ? std::vector{0.0, peak} : std::vector<double>{};
  }

  /// Of two sources, such as ON and OFF, both are kept. Of two eyes' ON and OFF, like is added to
  /// like.
  Array sample_fields(Index index, const ProbedSheet& probed) const {
    const ProjectionParameters& projection = wiring().projections[index];
    Dimensions field = field_of(projection);
    if (projection.from.size() % 2 == 0)
      field.insert(field.begin(), {projection.name + "_channel", 2});
    const Index size = probed.window.extent()[row_axis];
    Matrix tiles(square(sampled_along_a_side), element_count(field));
    for (Index i = 0; i < tiles.rows; ++i) {
      const Index unit = sampled_place(i / sampled_along_a_side, size) * size +
                         sampled_place(i % sampled_along_a_side, size);
      const std::vector<float> weights = network_->field(index, probed.unit_of_sheet(unit));
      for (Index cell = 0; cell < std::ssize(weights); ++cell)
        tiles(i, cell % tiles.columns) += weights[cell];
    }
    const Dimensions samples{{"sampled_row", sampled_along_a_side},
                             {"sampled_column", sampled_along_a_side}};
    return {projection.name + "_fields", samples + field, tiles.values, "weight"};
  }

  Arrays state_of(bool as_stored) const {
    Arrays arrays;
    for (Index i = eyes(); i < sheet_count(); ++i) {
      auto [thresholds, averages] = network_->excitability(i);
      arrays.push_back(
          {name_of(i) + "/threshold", units_of(i), std::move(thresholds), "threshold"});
      arrays.push_back({name_of(i) + "/average", units_of(i), std::move(averages),
                        "running average of activity"});
    }
    for (const Index i : learning_projections()) {
      const ProjectionParameters& projection = wiring().projections[i];
      const std::string& name = projection.name;
      const Dimensions units = units_of(wiring().sheet_index(projection.to, ""));
      const Dimensions sources{Dimension::labelled(name + "_source", projection.from)};
      auto [fields, sums] = network_->weights(i, as_stored);
      arrays.push_back({name + "/weights", units + sources + field_of(projection),
                        std::move(fields.values), "weight"});
      if (as_stored)
        arrays.push_back(
            {name + "/sums", units, std::move(sums), "what the weights are divided by"});
    }
    return arrays;
  }

  std::unique_ptr<Network> network_;
  ReceptorInput input_;
  FeatureMapProbe probe_;
  ProbedSheet::Parameters probed_;
  Index lesioned_ = 0;
  std::vector<Index> silenced_;
};

}  // namespace

Kind<Model> network_model() {
  return Kind<Model>::of<NetworkModel>(
      "network", "Sheets and projections with lateral settling, such as GCAL", about_network);
}

}  // namespace cortimap

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/ranges.h>

#include "analysis/measures/labelling.hpp"
#include "models/catalogue.hpp"
#include "models/subject.hpp"
#include "sim/learning/principal_components.hpp"
#include "sim/stimuli/table_stimulus.hpp"

namespace cortimap {
namespace {

/// The user's own data: each row of a table is a stimulus.
class DataFile : public Subject {
 public:
  struct Parameters {
    Path path;
    ColumnChoice choice;
    Order order = Order::shuffled;
    Scale scale = Scale::none;

    void declare(const Schema& schema) {
      schema.add("path", path,
                 "A CSV, .npy or SOM_PAK file, relative to the config that names it.");
      schema.add("columns", choice.columns,
                 "The features, by name. With none, every column of numbers.");
      schema.add("ignore", choice.ignore, "Columns to leave out.");
      schema.add("label", choice.label,
                 "The column that labels the rows. With none, the first of text.");
      declare_order(schema, order);
      schema.choose(
          "scale", scale, {"none", "standard", "range", "unit_length"},
          "Give each column mean 0 and deviation 1, or the range 0 to 1; or give each row "
          "the length 1.");
    }
  };

  DataFile(const Parameters& parameters, Context& context) {
    if (parameters.path.empty())
      throw ParameterError("stimulus.path", "is needed: the file to read");
    const ColumnChoice& choice = parameters.choice;
    const std::string recipe = fmt::format("{} {} {} {}", choice.columns, choice.ignore,
                                           choice.label, static_cast<int>(parameters.scale));
    const auto data = context.load<Data>(parameters.path, recipe, [&] { return read(parameters); });
    InputSpace space = InputSpace::of_points(data->table.feature_names);
    space.receptors = data->table.image;
    space.scaling = data->scaling;
    set_stimulus(std::make_unique<TableStimulus>(
        space, std::shared_ptr<const Table>(data, &data->table), parameters.order, context.seed));
    if (stimulus().features() > 3) plane_.emplace(probes(false).values, 2);
  }

  void observe(const MapView& map, Snapshot& snapshot) const override {
    const Dimensions lattice = map.lattice().dimensions();
    if (!map.probes.labels.empty()) {
      snapshot.maps.push_back({"label", lattice,
                               majority_labels(map.weights.rows, map.winners, map.probes.labels),
                               "commonest label won"});
    }
    if (plane_) {
      snapshot.maps.push_back({"projection", lattice + Dimensions{components()},
                               plane_->project(map.weights).values, "weight"});
    }
  }

  Arrays inputs() const override {
    Arrays arrays = sample_inputs();
    const Dimension& features = stimulus().space().features;
    arrays.push_back({"feature_names", {features}, features.labels, "the columns that were used"});
    if (plane_) {
      arrays.push_back({"projection",
                        {arrays.front().dimensions.front(), components()},
                        plane_->project(probes(false).values).values,
                        "the sample on its principal components"});
    }
    return arrays;
  }

  std::vector<Figure> figures(const Lattice& lattice) const override {
    std::vector<Figure> figures;
    if (!probes(false).labels.empty()) {
      figures.push_back(
          on(lattice,
             {.name = "labels",
              .kind = Figure::Kind::regions,
              .title = "Labels",
              .caption =
                  "The commonest label among the rows that each unit wins. Blank units win none.",
              .array = "maps/label",
              .names = "inputs/label_names"}));
    }
    Figure& net = figures.emplace_back(net_figure(lattice));
    if (plane_) {
      net.title = "The lattice on the data's first two principal components";
      net.array = "maps/projection";
      net.points = "inputs/projection";
    }
    constexpr Index most_planes = 16;
    std::vector<Index> shown(std::min(stimulus().features(), most_planes));
    for (Index i = 0; i < std::ssize(shown); ++i)
      shown[i] = i * stimulus().features() / std::ssize(shown);
    figures.push_back(
        on(lattice, {.name = "planes",
                     .title = "Component planes",
                     .caption = fmt::format(
                         "Each unit's weight, in the data's own units, for {} of the {} features.",
                         shown.size(), stimulus().features()),
                     .array = "state/weights",
                     .components = shown}));
    return figures;
  }

 private:
  struct Data {
    Table table;
    Scaling scaling;
  };

  static Data read(const Parameters& parameters) {
    Table table = read_table(parameters.path, parameters.choice);
    Scaling scaling = Scaling::fit_and_apply(table.values, parameters.scale);
    // Distances are squared in single precision.
    float largest = 0;
    for (const float x : table.values.values)
      largest = std::abs(x) > largest ? std::abs(x) : largest;
    if (largest > 1e15F || (largest > 0 && largest < 1e-12F)) {
      throw Error(R"({}: values as {} as {} cannot be compared; set stimulus.scale = "standard")",
                  parameters.path.string(), largest > 1 ? "large" : "small", largest);
    }
    return {std::move(table), std::move(scaling)};
  }

  static Dimension components() {
    return Dimension::labelled("component", {"component 1", "component 2"});
  }

  std::optional<PrincipalComponents> plane_;
};

}  // namespace

Kind<Subject> file_subject() {
  return Kind<Subject>::of<DataFile>("file", "The rows of a data file");
}

}  // namespace cortimap

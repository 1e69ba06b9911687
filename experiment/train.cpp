#include "experiment/train.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "experiment/trained_map.hpp"
#include "models/front_ends.hpp"
#include "sim/config/toml.hpp"
#include "sim/core/stopwatch.hpp"
#include "sim/learning/principal_components.hpp"
#include "sim/stimuli/data_source.hpp"
#include "sim/stimuli/large_table.hpp"

namespace cortimap {
namespace {

/// Whole numbers that go up by one from row to row, or any rising ones under a name that says so.
bool is_row_counter(const Dataset& data, Index column) {
  const Table& table = data.training;
  constexpr std::array<std::string_view, 8> telling_names{"id", "index", "key",    "no",
                                                          "nr", "row",   "sample", "#"};
  const bool is_named_so =
      std::ranges::count(telling_names, lower_case(table.feature_names[column])) > 0;
  if (table.values.rows < (is_named_so ? 2 : 5)) return false;
  constexpr float exact_up_to = 0x1p24F;
  for (Index i = 1; i < table.values.rows; ++i) {
    const float value = table.values(i, column);
    const float rise = value - table.values(i - 1, column);
    const bool is_next =
        rise == 1 || (is_named_so && rise > 0) || (value >= exact_up_to && rise >= 0 && rise <= 2);
    if (value != std::round(value) || !is_next) return false;
  }
  if (!data.large) return true;
  // Those were only its first rows.
  const double last = table.values(0, column) + static_cast<double>(data.training_rows() - 1);
  return data.large->extremes()(1, column) == static_cast<float>(last);
}

void remove_column(Table& table, Index column) {
  const Index width = table.values.columns;
  std::vector<float>& values = table.values.values;
  Index kept = 0;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (i % width != column) values[kept++] = values[i];
  }
  table.values.resize(table.values.rows, width - 1);
  table.feature_names.erase(table.feature_names.begin() + column);
}

/// The side of the square images that the rows seem to be, or 0. In an image, a pixel is more like
/// the one below it than the one half a row on, which is not so in a spectrum or a table.
Index image_side(const Matrix& values) {
  const auto side = static_cast<Index>(std::lround(std::sqrt(values.columns)));
  if (side < 8 || side * side != values.columns) return 0;
  double below = 0;
  double along = 0;
  for (Index i = 0; i < std::min<Index>(values.rows, 500); ++i) {
    for (Index j = 0; j + side < values.columns; ++j) {
      below += std::abs(values(i, j) - values(i, j + side));
      along += std::abs(values(i, j) - values(i, j + side / 2));
    }
  }
  return below < 0.7 * along ? side : 0;
}

/// Whether one column varies more than twice as much as another, or all are too small or large to
/// square.
bool has_mixed_scales(const Dataset& data) {
  std::vector<double> deviations = data.statistics().deviation;
  std::erase(deviations, 0.0);
  if (deviations.empty()) return false;
  const auto [least, most] = std::ranges::minmax(deviations);
  return most > 2 * least || most > 1e9 || least < 1e-9;
}

/// About 5 sqrt(rows) units (Vesanto and Alhoniemi 2000), longer the way that the data are.
std::vector<Index> shape_for(const std::shared_ptr<const Dataset>& data) {
  constexpr double most_units = 2500;
  constexpr Index most_sampled = 2000;
  const Index rows = data->training_rows();
  const double units = std::clamp(5 * std::sqrt(rows), 4.0, most_units);
  const PrincipalComponents pca(stimulus_of(data, Order::random, 0)
                                    ->sample(std::min(rows, most_sampled), Purpose::probe)
                                    .values,
                                2);
  const bool is_flat = pca.variances.size() < 2 || pca.variances[1] <= 0;
  const double aspect = is_flat ? 2 : std::min(2.0, std::sqrt(pca.variances[0] / pca.variances[1]));
  const Index height = std::max<Index>(2, std::lround(std::sqrt(units / aspect)));
  return {height, std::max(height, std::lround(units / static_cast<double>(height)))};
}

/// Where classes overlap, LVQ1 and above all OLVQ1 push more than they pull, and in time drive the
/// prototypes out of the data. The rules with a window go on gaining.
Step lvq_steps(const std::string& rule, const std::vector<Index>& shape) {
  Step per_prototype = rule == "lvq1" ? 200 : 1000;
  if (rule == "olvq1") per_prototype = 40;
  return std::reduce(shape.begin(), shape.end(), per_prototype, std::multiplies());
}

/// A column of classes that are written as numbers, under a name that says so.
std::optional<std::string> numeric_label(const Table& table) {
  for (const char* name : {"label", "class", "target"}) {
    const Index column = table.find_feature(name);
    if (column < 0 || table.values.columns == 1) continue;
    const auto is_whole = [](double value) {
      return std::isnan(value) || value == std::round(value);
    };
    if (std::ranges::all_of(table.values.column(column), is_whole))
      return table.feature_names[column];
  }
  return {};
}

/// So many names that they tell the rows apart, and could not be shown as labels.
bool labels_are_ids(const Table& table) {
  constexpr Index most_named_rows = 200;
  return table.values.rows > most_named_rows &&
         10 * std::ssize(table.label_names) > 9 * table.values.rows;
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 40;
  return names.size() <= most ? join(names, ", ")
                              : fmt::format("{}, {}, ..., {}", names[0], names[1], names.back());
}

DataSource source_of(const Value& config) {
  DataSource source;
  source.declare(Schema(config).section("stimulus"));
  return source;
}

/// Sets a key that the user has left open.
void choose(Value& config, std::string_view key, const Value& value) {
  if (config.find(parse_key(key)) == nullptr) config.set(parse_key(key), value);
}

void choose_toml(Value& config, std::string_view assignment) {
  const auto [key, value] = parse_assignment(assignment, "the default");
  choose(config, to_toml(key), value);
}

std::string shown(const Value& config, std::string_view key) {
  return to_toml(*config.find(parse_key(key)));
}

/// Empty where there is none.
std::vector<Index> given_shape(const Value& config) {
  std::vector<Index> shape;
  Schema(config).section("lattice").add("shape", shape, "");
  return shape;
}

Path data_path(const Value& config) {
  Path path;
  Schema(config).section("stimulus").add("path", path, "");
  return path.has_filename() ? path : path.parent_path();
}

/// Unless the kind is given, sound, an image or a folder of texts gets the subject that reads it.
const FrontEndKind* settle_front_end(Value& config) {
  if (config.find({"stimulus", "kind"}) != nullptr) return front_end_of(config);
  const FrontEndKind* kind = front_end_for(data_path(config));
  if (kind != nullptr) config.set({"stimulus", "kind"}, {std::string(kind->subject)});
  return kind;
}

/// Gives an account of the choices.
std::string complete_for(const FrontEndKind& front_end, Value& config) {
  if (given_shape(config).size() == 1) choose_toml(config, "lattice.grid=square");
  for (const std::string_view assignment : front_end.defaults) choose_toml(config, assignment);
  config = parse_toml(Experiment(config).resolved_config(), {"the chosen config"});
  return aligned(
      {{"kind", shown(config, "stimulus.kind")},
       {"lattice", shown(config, "lattice.shape") + ", " + shown(config, "lattice.grid")},
       {"learning", fmt::format("{} for {} steps, sigma {}", shown(config, "learning.rule"),
                                shown(config, "steps"), shown(config, "learning.sigma"))}});
}

/// Reads again, with the config changed, where the first column of text is not the label after all.
Dataset read_with_labels_settled(Value& config, Context& context) {
  while (true) {
    const DataSource source = source_of(config);
    const Stopwatch reading;
    Dataset data = source.read(*context.files, context.takes_passes);
    context.files->add_seconds(reading.seconds());
    const Table& table = data.training;
    if (!source.choice.label.empty() || !source.label_path.empty()) return data;
    const bool may_be_numeric = table.labels.empty() && source.choice.columns.empty();
    if (source.id.empty() && labels_are_ids(table)) {
      config.set({"stimulus", "id"}, {table.label_column});
    } else if (const auto label = may_be_numeric ? numeric_label(table) : std::nullopt) {
      config.set({"stimulus", "label"}, {*label});
    } else {
      return data;
    }
  }
}

/// Says which they were.
std::string leave_out_row_counters(Value& config, Dataset& data, Context& context) {
  Table& table = data.training;
  ColumnChoice choice = source_of(config).choice;
  std::string account;
  for (Index column = table.values.columns - 1;
       column >= 0 && choice.columns.empty() && table.image.empty(); --column) {
    if (table.values.columns == 1 || !is_row_counter(data, column)) continue;
    account += fmt::format("; {} counts the rows, and is left out", table.feature_names[column]);
    choice.ignore.push_back(table.feature_names[column]);
    remove_column(table, column);
  }
  if (account.empty()) return account;
  config.set({"stimulus", "ignore"}, Conversion<std::vector<std::string>>::write(choice.ignore));
  if (std::exchange(data.large, nullptr)) data = read_with_labels_settled(config, context);
  return account;
}

}  // namespace

TrainingPlan::TrainingPlan(Value given, std::shared_ptr<InputFiles> inputs)
    : config(std::move(given)), files(std::move(inputs)) {
  const FrontEndKind* front_end = settle_front_end(config);
  const Experiment as_given(
      config);  // so that a misspelt key is reported before a large file is read
  choose(config, "title", {"A map of " + data_path(config).filename().string()});
  if (front_end != nullptr) {
    account = complete_for(*front_end, config);
    return;
  }
  choose_toml(config, "learning.rule=batch");
  const std::string rule = *config.find({"learning", "rule"})->as<std::string>();
  const MapParameters parameters{Schema(config)};
  Context context{as_given.settings().seed, files};
  context.takes_passes = parameters.learner.takes_passes(parameters.lesion);
  Dataset read = read_with_labels_settled(config, context);
  const std::string counters = leave_out_row_counters(config, read, context);
  const DataSource asked = source_of(config);
  const Table& table = read.training;
  if (const Index side =
          table.image.empty() && asked.one_hot.empty() ? image_side(table.values) : 0;
      side > 0) {
    choose_toml(config, fmt::format("stimulus.image=[{0}, {0}]", side));
  }
  const bool is_image = !table.image.empty() || config.find({"stimulus", "image"}) != nullptr;
  choose_toml(config, !is_image && has_mixed_scales(read) ? "stimulus.scale=standard"
                                                          : "stimulus.scale=none");

  const std::shared_ptr<const Dataset> data = source_of(config).load(context, std::move(read));
  choose(config, "lattice.shape", Conversion<std::vector<Index>>::write(shape_for(data)));
  const bool is_lvq = parameters.learner.is_lvq();
  if (config.find({"start", "path"}) == nullptr)
    choose_toml(config, is_lvq ? "start.kind=classes" : "start.kind=pca");
  if (is_lvq && config.find({"phase"}) == nullptr)
    choose(config, "steps", {lvq_steps(rule, given_shape(config))});
  if (rule == "batch") {
    // The start is in order already, so the neighbourhood need not span the map.
    const std::vector<Index> shape = given_shape(config);
    const double side = shape.empty() ? 1 : static_cast<double>(std::ranges::max(shape));
    choose_toml(config, fmt::format("learning.sigma={{ from = {}, to = {} }}",
                                    std::max(1.0, side / 4), side > 6 ? 1.0 : 0.6));
  }

  const Experiment chosen(config);
  config = parse_toml(chosen.resolved_config(), {"the chosen config"});
  const Table& training = data->training;
  std::vector<std::vector<std::string>> lines{
      {"rows", with_commas(data->training_rows()) +
                   (data->test.values.rows > 0
                        ? ", and " + with_commas(data->test.values.rows) + " held out"
                        : "")},
      {"features",
       fmt::format("{}: {}{}", training.values.columns, listed(training.feature_names), counters)},
      {"label", training.labels.empty() ? "none"
                                        : fmt::format("{}, with {} values", training.label_column,
                                                      training.label_names.size())},
      {"scale", shown(config, "stimulus.scale") + (is_image ? ", as the rows are images" : "")},
      {"lattice", fmt::format("{}, {}, started from {}", shown(config, "lattice.shape"),
                              shown(config, "lattice.grid"), shown(config, "start.kind"))},
      {"learning", fmt::format("{} for {} {}", shown(config, "learning.rule"),
                               shown(config, "steps"), rule == "batch" ? "passes" : "steps")}};
  if (!asked.id.empty()) lines.insert(lines.begin() + 1, {"id", asked.id});
  if (!is_lvq) lines.back().back() += ", sigma " + shown(config, "learning.sigma");
  account = aligned(lines);
}

}  // namespace cortimap

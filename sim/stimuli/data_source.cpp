#include "sim/stimuli/data_source.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/config/toml.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/features.hpp"
#include "sim/stimuli/formats/cell.hpp"

namespace cortimap {
namespace {

Index feature_named(const Table& table, const std::string& name, const char* key) {
  const Index feature = table.find_feature(name);
  if (feature < 0)
    throw ParameterError(key, "names '{}', which is not a feature{}", name,
                         suggestion(name, table.feature_names));
  return feature;
}

/// Codes the labels by these names, to which it adds any that they lack.
void recode_labels(Table& table, std::vector<std::string> names) {
  std::map<std::string, std::int64_t> known;
  for (const std::string& name : names) known.emplace(name, std::ssize(known));
  std::vector<std::int64_t> codes;
  for (const std::string& name : table.label_names) {
    const auto [entry, is_new] = known.emplace(name, std::ssize(known));
    if (is_new) names.push_back(name);
    codes.push_back(entry->second);
  }
  for (std::int64_t& label : table.labels) label = label < 0 ? label : codes[label];
  table.label_names = std::move(names);
}

void require_path(const Path& path) {
  if (path.empty()) throw ParameterError("stimulus.path", "is needed: the file to read");
}

/// Numbers by their value and then words by the alphabet, so that no code depends on the order of
/// the rows.
void sort_labels(Table& table) {
  std::vector<std::string> sorted = table.label_names;
  std::ranges::sort(sorted, {}, [](const std::string& name) {
    const double number = formats::parse_number(name).value_or(INFINITY);
    return std::pair<double, std::string_view>(std::isnan(number) ? INFINITY : number, name);
  });
  recode_labels(table, sorted);
}

/// Moves the chosen rows into a table of their own.
Table take_rows(Table& table, const std::vector<bool>& chosen) {
  Table taken{.values = Matrix(std::ranges::count(chosen, true), table.values.columns),
              .feature_names = table.feature_names,
              .image = table.image,
              .label_names = table.label_names};
  Index kept = 0;
  for (Index i = 0; i < table.values.rows; ++i) {
    const std::span<const float> row = table.values.row(i);
    if (chosen[i]) {
      std::ranges::copy(row, taken.values.row(i - kept).begin());
      if (!table.labels.empty()) taken.labels.push_back(table.labels[i]);
      continue;
    }
    if (kept < i) std::ranges::copy(row, table.values.row(kept).begin());
    if (!table.labels.empty()) table.labels[kept] = table.labels[i];
    if (!table.sample_weights.empty()) table.sample_weights[kept] = table.sample_weights[i];
    ++kept;
  }
  table.values.resize(kept, table.values.columns);
  if (!table.labels.empty()) table.labels.resize(kept);
  if (!table.sample_weights.empty()) table.sample_weights.resize(kept);
  return taken;
}

std::vector<double> weights_of_columns(const Value& given, const Table& table,
                                       const std::vector<std::string>& sources) {
  std::vector<double> weights(given.entries().empty() ? 0 : sources.size(), 1);
  for (const auto& [name, value] : given.entries()) {
    const std::optional<double> weight = Conversion<double>::read(value, Range::at_least(0));
    if (!weight)
      throw ConfigError(value.where, "the weight of '{}' must be a number of at least 0", name);
    const Categories* one_hot = table.extra(name);
    const std::string source =
        one_hot ? one_hot->column : sources[feature_named(table, name, "stimulus.column_weights")];
    for (std::size_t f = 0; f < sources.size(); ++f)
      weights[f] = sources[f] == source ? *weight : weights[f];
  }
  if (!weights.empty() && std::ranges::max(weights) == 0)
    throw ParameterError("stimulus.column_weights", "leaves no column to search by");
  return weights;
}

/// Distances are squared in single precision.
void require_comparable(const Matrix& values, const Path& path) {
  float largest = -1;
  for (const float x : values.values) {
    if (std::abs(x) > largest) [[unlikely]]
      largest = std::abs(x);
  }
  if (largest < 0) throw Error("{}: every value is missing", path.string());
  if (largest > 1e15F || (largest > 0 && largest < 1e-12F)) {
    throw Error(R"({}: values as {} as {} cannot be compared; set stimulus.scale = "standard")",
                path.string(), largest > 1 ? "large" : "small", largest);
  }
}

}  // namespace

void DataSource::declare(const Schema& schema) {
  const std::size_t first = schema.declarations().size();
  schema.add("path", path, "The data file, relative to the config that names it.");
  schema.add("columns", choice.columns,
             "The features, by name. With none, every column of numbers.");
  schema.add("ignore", choice.ignore, "Columns to leave out.");
  schema.add("label", choice.label,
             "The column that labels the rows. With none, the first of text.");
  schema.add("label_path", label_path,
             "Or a file with a label for each row, as comes with IDX and ESOM data.");
  schema.add("id", id, "A column that names the rows, which `cortimap map` passes on.");
  schema.add("sample_weight", sample_weight, "A column that says how many times each row counts.");
  schema.add("log", log, "Features that are replaced by their logarithms before scaling.");
  schema.add("one_hot", one_hot,
             "Columns of categories, each of which becomes a feature for every value.");
  schema.choose("scale", scale, {"none", "standard", "range", "unit_length"},
                "Give each column mean 0 and deviation 1, or the range 0 to 1; or give each row "
                "the length 1.");
  schema.add("column_weights", column_weights,
             "What scaled columns are multiplied by, as { age = 2 }. One of weight 0 is learnt but "
             "not searched, so "
             "that `cortimap map` can predict it.");
  schema.add("image", image, Range::at_least(1),
             "[rows, columns], where each sample is an image and the file does not say so.");
  schema.add("smooth", smooth, "Blur each image by (1, 2, 1) / 4 along each axis.");
  schema.add("remove_mean", remove_mean, "Take each row's own mean from it.");
  schema.add("shuffle_labels", shuffle_labels, "Shuffle the training labels, as a control.");
  test.declare(schema.section("test"));
  recipe_ = to_toml(std::vector(schema.declarations().begin() + first, schema.declarations().end()),
                    false);
}

Table DataSource::read() const {
  require_path(path);
  ColumnChoice all = choice;
  all.extras = one_hot;
  all.sample_weight = sample_weight;
  all.label_path = label_path;
  if (!test.column.empty()) all.extras.push_back(test.column);
  if (!id.empty()) all.ignore.push_back(id);
  return read_table(path, all);
}

Table DataSource::read_test_file(const Dataset& data) const {
  ColumnChoice same{
      .ignore = choice.ignore, .label = data.training.label_column, .label_path = test.label_path};
  same.optional = same.ignore;
  if (!label_path.empty() || !test.label_path.empty()) same.label.clear();
  if (choice.label.empty()) same.optional.push_back(same.label);
  Table table = read_features(test.path, data.training.feature_names, data.sources, same);
  require_positive(table, data.space.scaling, test.path);
  return table;
}

InputSpace DataSource::space_of(const Table& table, const std::vector<std::string>& sources) const {
  InputSpace space = InputSpace::of_points(table.feature_names);
  space.receptors = table.image;
  if (!image.empty()) {
    if (image.size() != 2 || static_cast<double>(image[0]) * static_cast<double>(image[1]) !=
                                 static_cast<double>(sources.size())) {
      throw ParameterError("stimulus.image", "must be [rows, columns] with the product {}",
                           sources.size());
    }
    space.receptors = {{"y", image[0]}, {"x", image[1]}};
  }
  if (smooth && space.receptors.empty())
    throw ParameterError("stimulus.smooth", "needs images; give stimulus.image");
  space.scaling = {.smoothed_width = smooth ? space.receptors[1].size : 0,
                   .removes_mean = remove_mean,
                   .to_unit_length = scale == Scale::unit_length};
  for (const std::string& name : log)
    space.scaling.logarithmic.push_back(feature_named(table, name, "stimulus.log"));
  return space;
}

Dataset DataSource::prepare(Table table, Seed seed) const {
  Dataset data{.sources = add_one_hot_features(table, one_hot)};
  data.space = space_of(table, data.sources);
  Scaling& scaling = data.space.scaling;
  require_positive(table, scaling, path);
  const std::vector<double> weights = weights_of_columns(column_weights, table, data.sources);
  for (Index f = 0; f < std::ssize(weights); ++f) {
    if (weights[f] == 0) data.space.unsearched.push_back(f);
  }

  sort_labels(table);
  data.test = take_rows(table, test.choose(table, seed));
  if (table.values.rows == 0) throw ParameterError("stimulus.test", "leaves no row to train on");
  table.extras.clear();
  data.training = std::move(table);
  if (!test.path.empty()) {
    data.test = read_test_file(data);
    recode_labels(data.test, data.training.label_names);
    data.training.label_names = data.test.label_names;
  }
  if (shuffle_labels) RandomStream(seed, Purpose::layout, 1).shuffle(data.training.labels);

  scaling.fit_and_apply(data.training.values, scale, weights);
  data.test.values = scaling.prepared(std::move(data.test.values));
  require_comparable(data.training.values, path);
  return data;
}

std::shared_ptr<const Dataset> DataSource::load(Context& context,
                                                std::optional<Table> already_read) const {
  for (const Path& other : {label_path, test.path, test.label_path}) {
    if (!other.empty()) context.load<bool>(other, "checksum", [] { return true; });
  }
  const bool uses_seed =
      shuffle_labels || test.share || (!test.column.empty() && test.values.empty());
  require_path(path);
  return context.load<Dataset>(
      path, uses_seed ? recipe_ + std::to_string(context.seed) : recipe_,
      [&] { return Dataset{.training = already_read ? std::move(*already_read) : read()}; },
      [&](Dataset& data) { data = prepare(std::move(data.training), context.seed); });
}

}  // namespace cortimap

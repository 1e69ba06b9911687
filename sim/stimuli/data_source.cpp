#include "sim/stimuli/data_source.hpp"

#include <algorithm>

#include "sim/core/memory.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/features.hpp"
#include "sim/stimuli/large_table.hpp"

namespace cortimap {
namespace {

Index feature_named(const Table& table, const std::string& name, const char* key) {
  const Index feature = table.find_feature(name);
  if (feature < 0)
    throw ParameterError(key, "names '{}', which is not a feature{}", name,
                         suggestion(name, table.feature_names));
  return feature;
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
             "not searched, so that `cortimap map` can predict it.");
  schema.add("image", image, Range::at_least(1),
             "[rows, columns], where each sample is an image and the file does not say so.");
  schema.add("smooth", smooth, "Blur each image by (1, 2, 1) / 4 along each axis.");
  schema.add("remove_mean", remove_mean, "Take each row's own mean from it.");
  schema.add("memory_gb", memory_gb, Range::at_least(0.001),
             "The most that the rows may take in one process. The batch rule reads a larger .npy "
             "or HDF5 array again in each pass. Without it, half of the memory that there is.");
  split.declare(schema);

  schema.section("test").add("label_path", test_label_path,
                             "The labels of test.path, if they are in a file of their own.");
  recipe_ = recipe_of(schema, first);
}

std::string DataSource::need_of_whole(bool takes_passes) const {
  const HoldOut& test = split.test;
  if (!takes_passes) return "only the batch rule, with no lesion of receptors, reads it in pieces";
  if (!one_hot.empty()) return "stimulus.one_hot needs all of it";
  if (split.shuffle_labels) return "stimulus.shuffle_labels needs all of it";
  if (test.share || test.every + test.folds + test.last > 0 || !test.column.empty())
    return "holding rows out needs all of it; give them in a file of their own, as "
           "stimulus.test.path";
  if (!label_path.empty() && !formats::ArrayFile::open(label_path))
    return "to be read in pieces, its labels must be in an .npy or HDF5 array too";
  return "";
}

std::shared_ptr<LargeTable> DataSource::read_if_large(const ColumnChoice& columns, Ranks& ranks,
                                                      bool takes_passes) const {
  const std::optional<formats::ArrayFile> file = formats::ArrayFile::open(path);
  if (!file && memory_gb)
    throw ParameterError("stimulus.memory_gb",
                         "is for an HDF5 dataset, or an .npy array that is not gzipped");
  if (!file || file->rows() <= LargeTable::most_rows_in_view) return nullptr;
  const formats::Selection selection = formats::select_columns(path, file->columns, columns);
  const double bytes = static_cast<double>(file->rows()) * TableShare::bytes_per_row(selection);
  const std::string need = need_of_whole(takes_passes);
  if (need.empty() && (ranks.count() > 1 || bytes > TableShare::budget(memory_gb, 1)))
    return std::make_shared<LargeTable>(TableShare::Source{path, label_path, selection, memory_gb},
                                        ranks);
  const double most = memory_gb ? *memory_gb * 1e9 : available_memory();
  if (bytes <= most) return nullptr;
  throw Error("{} needs about {} GB of memory, and there are {} GB; {}", path.string(),
              rounded(bytes / 1e9), rounded(std::max(0.0, most) / 1e9), need);
}

Dataset DataSource::read(const InputFiles& files, bool takes_passes) const {
  require_path(path);
  ColumnChoice all = choice;
  all.extras = one_hot;
  all.sample_weight = sample_weight;
  all.label_path = label_path;
  if (!split.test.column.empty()) all.extras.push_back(split.test.column);
  if (!id.empty()) all.ignore.push_back(id);
  const HeldTable* held = files.held_at(path);
  if (const auto large =
          held == nullptr ? read_if_large(all, files.ranks(), takes_passes) : nullptr)
    return {.training = large->head(), .large = large};
  return {.training = read_table(path, all, held)};
}

Table DataSource::read_test_file(const Dataset& data) const {
  ColumnChoice same{
      .ignore = choice.ignore, .label = data.training.label_column, .label_path = test_label_path};
  same.optional = same.ignore;
  if (!label_path.empty() || !test_label_path.empty()) same.label.clear();
  if (choice.label.empty()) same.optional.push_back(same.label);
  Table table = read_features(split.test.path, data.training.feature_names, data.sources, same);
  require_positive(table, data.space.scaling, split.test.path);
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

void DataSource::prepare(Dataset& data, Seed seed) const {
  Table& table = data.training;
  data.sources = add_one_hot_features(table, one_hot);
  data.space = space_of(table, data.sources);
  require_positive(table, data.space.scaling, path);
  for (const Index f : data.space.scaling.logarithmic) {
    if (const float lowest = data.large ? data.large->extremes()(0, f) : 1; lowest <= 0) {
      throw Error("{}: the column '{}' holds {}, which has no logarithm", path.string(),
                  table.feature_names[f], lowest);
    }
  }
  const std::vector<double> weights = weights_of_columns(column_weights, table, data.sources);
  for (Index f = 0; f < std::ssize(weights); ++f) {
    if (weights[f] == 0) data.space.unsearched.push_back(f);
  }

  split.apply(data, seed, [&] { return read_test_file(data); });
  data.training.extras.clear();
  data.test.extras.clear();
  data.scale(scale, path, weights);
}

std::shared_ptr<const Dataset> DataSource::load(Context& context,
                                                std::optional<Dataset> already_read) const {
  note_inputs(context, {label_path, split.test.path, test_label_path});
  require_path(path);
  return context.load<Dataset>(
      path, split.recipe(recipe_, context.seed) + (context.takes_passes ? " in passes" : ""),
      [&] {
        return already_read ? std::move(*already_read) : read(*context.files, context.takes_passes);
      },
      [&](Dataset& data) { prepare(data, context.seed); });
}

}  // namespace cortimap

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/stimuli/hold_out.hpp"
#include "sim/stimuli/input_files.hpp"
#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// A user's table, scaled and split. The test rows' label codes continue those of the training
/// rows.
struct Dataset {
  InputSpace space;
  std::vector<std::string> sources;  ///< for each feature, its column of the file
  Table training;
  Table test;
};

/// The [stimulus] table of a data file.
struct DataSource {
  Path path;
  Path label_path;
  ColumnChoice choice;
  std::string id;
  Scale scale = Scale::none;
  std::vector<std::string> log;
  std::vector<std::string> one_hot;
  Value column_weights;
  std::string sample_weight;
  std::vector<Index> image;
  bool smooth = false;
  bool remove_mean = false;
  bool shuffle_labels = false;
  HoldOut test;

  void declare(const Schema& schema);

  /// The file as it is, with one-hot columns still among its extras.
  Table read() const;
  /// Loads it through the context. `already_read`, if given, stands in for `read()`.
  std::shared_ptr<const Dataset> load(Context& context,
                                      std::optional<Table> already_read = {}) const;

 private:
  Dataset prepare(Table table, Seed seed) const;
  InputSpace space_of(const Table& table, const std::vector<std::string>& sources) const;
  Table read_test_file(const Dataset& data) const;

  std::string recipe_;  ///< its keys and values, which tell one use of a file from another
};

}  // namespace cortimap

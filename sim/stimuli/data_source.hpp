#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/stimuli/dataset.hpp"

namespace cortimap {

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
  Split split;
  Path test_label_path;

  void declare(const Schema& schema);

  /// The file as it is, with one-hot columns still among its extras.
  Table read(const InputFiles& files) const;
  /// Loads it through the context. `already_read`, if given, stands in for `read()`.
  std::shared_ptr<const Dataset> load(Context& context,
                                      std::optional<Table> already_read = {}) const;

 private:
  Dataset prepare(Table table, Seed seed) const;
  InputSpace space_of(const Table& table, const std::vector<std::string>& sources) const;
  Table read_test_file(const Dataset& data) const;

  std::string recipe_;
};

}  // namespace cortimap

#include "experiment/map_rows.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/measures/map_quality.hpp"
#include "sim/core/text.hpp"
#include "sim/stimuli/features.hpp"

namespace cortimap {
namespace {

std::string number_cell(float value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

Table read_rows(const TrainedMap& map, const MapRequest& request, const std::string& id) {
  if (map.front_end) {
    if (!id.empty()) throw Error("--id is for tables of numbers; this map names its rows itself");
    return map.front_end->encode(request.data);
  }
  // What the training file had besides its features is no feature here either.
  const DataSource& source = map.source;
  ColumnChoice choice{.ignore = source.choice.ignore};
  for (const std::string& name : {source.choice.label, source.sample_weight}) {
    if (!name.empty() && std::ranges::count(map.sources, name) == 0) choice.ignore.push_back(name);
  }
  choice.optional = choice.ignore;
  for (const Index feature : map.codebook.rule().unsearched)
    choice.optional.push_back(map.sources[feature]);
  if (!id.empty()) choice.extras.push_back(id);
  if (request.id.empty()) choice.optional.push_back(id);
  choice.wants_labels = false;
  Table table = read_features(request.data, map.features, map.sources, choice);
  require_positive(table, map.scaling, request.data);
  return table;
}

/// The share of the training rows, in percent, that were nearer to their winners.
double percentile(const std::vector<double>& quantiles, double distance) {
  return 100 * share(std::min(std::ranges::lower_bound(quantiles, distance) - quantiles.begin(),
                              std::ssize(quantiles) - 1),
                     std::ssize(quantiles) - 1);
}

/// A column of the result. `cell` is called only for a row that has a winner, unless
/// `is_always_known`.
struct Column {
  std::string name;
  std::function<std::string(Index row, Index unit, double distance)> cell;
  bool is_always_known = false;
};

Column passed_on(std::string name, const Categories& given) {
  return {std::move(name),
          [&given](Index row, Index, double) {
            return given.codes[row] < 0 ? "" : csv_cell(given.names[given.codes[row]]);
          },
          true};
}

std::vector<Column> columns_for(const TrainedMap& map, const MapRequest& request,
                                const Table& table, const std::string& id) {
  const auto along = [&map](int axis) {
    return [&map, axis](Index, Index unit, double) {
      return std::to_string(map.lattice().indices(unit)[axis]);
    };
  };
  std::vector<Column> columns{
      {"sample", [](Index row, Index, double) { return std::to_string(row); }, true},
      {"row", along(row_axis)},
      {"column", along(column_axis)},
      {"distance",
       [](Index, Index, double distance) { return number_cell(static_cast<float>(distance)); }}};
  if (map.lattice().axes() == 3) columns.push_back({"layer", along(layer_axis)});
  if (map.front_end) {
    for (const Categories& origin : table.extras)
      columns.push_back(passed_on(origin.column, origin));
  } else if (const Categories* ids = table.extra(id)) {
    columns.push_back(passed_on("id", *ids));
  }
  if (!map.distance_quantiles.empty()) {
    columns.push_back({"outlier_percentile", [&map](Index, Index, double distance) {
                         return fmt::format("{:.1f}", percentile(map.distance_quantiles, distance));
                       }});
  }
  if (!map.labels.empty())
    columns.push_back(
        {"label", [&map](Index, Index unit, double) { return csv_cell(map.label_of(unit)); }});
  if (request.clusters) {
    columns.push_back(
        {"cluster", [clusters = map.clusters(request.clusters)](Index, Index unit, double) {
           return std::to_string(clusters[unit]);
         }});
  }
  for (const Index f : map.codebook.rule().unsearched) {
    columns.push_back({"predicted_" + map.features[f], [&map, f](Index, Index unit, double) {
                         return number_cell(map.weights(unit, f));
                       }});
  }
  for (Index f = 0; request.impute && f < table.values.columns; ++f) {
    columns.push_back({map.features[f],
                       [&map, &table, f](Index row, Index unit, double) {
                         const float given = table.values(row, f);
                         return number_cell(
                             std::isnan(given) && unit != no_winner ? map.weights(unit, f) : given);
                       },
                       true});
  }
  return columns;
}

}  // namespace

void map_rows(const TrainedMap& map, const MapRequest& request,
              const std::function<void(std::string_view)>& write) {
  const std::string& id = request.id.empty() ? map.source.id : request.id;
  const Table table = read_rows(map, request, id);
  const std::vector<Column> columns = columns_for(map, request, table, id);
  std::string text;
  for (const Column& column : columns)
    text += csv_cell(column.name) + (&column == &columns.back() ? '\n' : ',');

  // In pieces, so that neither the scaled rows nor the text are ever all in memory.
  // Each piece also costs a copy of the weights, so it has no fewer rows than the map has units.
  const Index piece = std::max(map.weights.rows, divide_up(1 << 21, table.values.columns));
  for (Index first = 0; first < table.values.rows; first += piece) {
    const auto begin = table.values.values.begin() + first * table.values.columns;
    const Index size = std::min(piece, table.values.rows - first);
    const Matrix rows = map.scaling.prepared(
        {table.values.columns, std::vector(begin, begin + size * table.values.columns)});
    const Winners winners = map.codebook.match(rows);
    const std::vector<float> distances = winner_distances(map.codebook, rows, winners);
    for (Index i = 0; i < size; ++i) {
      for (const Column& column : columns) {
        if (column.is_always_known || winners.of(i) != no_winner)
          text += column.cell(first + i, winners.of(i), distances[i]);
        text += &column == &columns.back() ? '\n' : ',';
      }
    }
    write(text);
    text.clear();
  }
}

}  // namespace cortimap

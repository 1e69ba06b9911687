#include "experiment/export_map.hpp"

#include <algorithm>
#include <bit>

#include <fmt/ranges.h>

#include "analysis/measures/map_quality.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

/// Rows and columns, for a format that knows no more.
std::pair<Index, Index> sheet_size(const TrainedMap& map, const Path& output) {
  const PerAxis<Index>& extent = map.lattice().extent();
  if (extent[layer_axis] > 1)
    throw Error("{}: that format cannot hold a map with layers; use .npy or .csv", output.string());
  return {extent[row_axis], extent[column_axis]};
}

/// SOM_PAK parts tokens by white space, and gives some of them a meaning.
std::string token(std::string_view text) {
  const std::string word = join(words_of(text), "_");
  return word.starts_with("weight=") || word.starts_with("fixed=") ? '_' + word : word;
}

std::string som_pak_codebook(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  const bool is_bubble = map.codebook.rule().neighbourhood.shape == Neighbourhood::Shape::bubble;
  std::string text = fmt::format("{} {} {} {} {}\n#n", map.weights.columns,
                                 map.lattice().is_hex() ? "hexa" : "rect", columns, rows,
                                 is_bubble ? "bubble" : "gaussian");
  for (const std::string& name : map.features) text += ' ' + token(name);
  for (Index unit = 0; unit < map.weights.rows; ++unit) {
    const std::string label = token(map.label_of(unit));
    text += fmt::format("\n{}{}{}", fmt::join(map.weights.row(unit), " "), label.empty() ? "" : " ",
                        label);
  }
  return text + '\n';
}

std::string esom_weights(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  std::string text = fmt::format("%{} {}\n%{}\n", rows, columns, map.weights.columns);
  for (Index unit = 0; unit < map.weights.rows; ++unit)
    text += fmt::format("{}\n", fmt::join(map.weights.row(unit), " "));
  return text;
}

/// As ESOM has it, with the units at the corners among the neighbours.
std::string esom_u_matrix(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  const std::vector<float> heights =
      u_matrix(map.lattice(), map.codebook.searched_weights(), map.codebook.periods(),
               Lattice::Contact::side_or_corner);
  std::string text = fmt::format("%{} {}\n", rows, columns);
  for (Index row = 0; row < rows; ++row)
    text += fmt::format("{}\n", fmt::join(std::span(heights).subspan(row * columns, columns), " "));
  return text;
}

std::string numpy_array(const TrainedMap& map) {
  std::vector<Index> shape = map.lattice().shape();
  shape.push_back(map.weights.columns);
  constexpr std::size_t length = 118;  // with the ten bytes before it, a multiple of 64
  std::string header =
      fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({})}}",
                  std::endian::native == std::endian::little ? '<' : '>', fmt::join(shape, ", "));
  header.resize(length - 1, ' ');
  const std::span<const float> values = map.weights.values;
  return std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, length, 0} + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

std::string unit_table(const TrainedMap& map, const Labels& clusters) {
  const int first_axis = map.lattice().axes() == 3 ? layer_axis : row_axis;
  std::string text = first_axis == layer_axis ? "layer,row,column" : "row,column";
  for (const std::string& name : map.features) text += ',' + csv_cell(name);
  text += fmt::format("{}{}{}", map.hits.empty() ? "" : ",hits", map.labels.empty() ? "" : ",label",
                      clusters.empty() ? "" : ",cluster");
  for (Index unit = 0; unit < map.weights.rows; ++unit) {
    const PerAxis<Index> at = map.lattice().indices(unit);
    text += fmt::format("\n{},{}", fmt::join(at.begin() + first_axis, at.end(), ","),
                        fmt::join(map.weights.row(unit), ","));
    if (!map.hits.empty()) text += fmt::format(",{}", map.hits[unit]);
    if (!map.labels.empty()) text += ',' + csv_cell(map.label_of(unit));
    if (!clusters.empty()) text += fmt::format(",{}", clusters[unit]);
  }
  return text + '\n';
}

std::string contents_for(const TrainedMap& map, const Path& output, std::optional<Index> clusters) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".csv")
    return unit_table(map, clusters ? map.clusters(clusters) : map.final_clusters);
  if (clusters) throw Error("{}: only a .csv has room for clusters", output.string());
  if (extension == ".cod") return som_pak_codebook(map, output);
  if (extension == ".wts") return esom_weights(map, output);
  if (extension == ".umx") return esom_u_matrix(map, output);
  if (extension == ".npy") return numpy_array(map);
  throw Error("{}: a map is exported as .cod, .wts, .umx, .csv or .npy", output.string());
}

std::string tour_for(const RunLog& log, const Path& output) {
  if (!log.is_complete()) throw Error("{}: has no tour yet; resume the run", log.path().string());
  const Step end = log.steps().back();
  const std::vector<double> tour = log.read("final/tour", end).numbers();
  const std::string extension = lower_case(output.extension().string());
  std::string text;
  if (extension == ".tour") {
    text = fmt::format(
        "NAME : {}\nCOMMENT : length {}\nTYPE : TOUR\nDIMENSION : {}\nTOUR_SECTION\n",
        token(output.filename().string()), log.series("tour_length").numbers().back(), tour.size());
    for (const double city : tour) text += fmt::format("{:.0f}\n", city + 1);
    return text + "-1\nEOF\n";
  }
  if (extension != ".csv") throw Error("{}: a tour is exported as .tour or .csv", output.string());
  const Array route = log.read("final/route", end);
  const std::vector<double> places = route.numbers();
  text = "city";
  for (const std::string& axis : route.dimensions.back().labels) text += ',' + csv_cell(axis);
  for (std::size_t i = 0; i < tour.size(); ++i)
    text +=
        fmt::format("\n{:.0f},{:.8g},{:.8g}", tour[i] + 1, places.at(2 * i), places.at(2 * i + 1));
  return text + '\n';
}

}  // namespace

void export_map(const RunLog& log, const Path& output, std::optional<Index> clusters) {
  if (log.has("maps/ring") && clusters)
    throw Error("{}: a tour has no clusters", log.path().string());
  write_file(output, log.has("maps/ring") ? tour_for(log, output)
                                          : contents_for(TrainedMap::read(log), output, clusters));
}

}  // namespace cortimap

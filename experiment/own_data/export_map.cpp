#include "experiment/own_data/export_map.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/ranges.h>

#include "analysis/measures/map_quality.hpp"
#include "sim/core/spelling.hpp"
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

/// `gap` stands for a feature that was never learnt.
std::string weights_as_text(const TrainedMap& map, Index unit, char separator,
                            std::string_view gap) {
  std::string text;
  for (Index f = 0; f < map.weights.columns; ++f) {
    if (f > 0) text += separator;
    std::visit(
        [&](auto weight) {
          text += std::isnan(weight) ? std::string(gap) : fmt::format("{}", weight);
        },
        map.weight(unit, f));
  }
  return text;
}

bool is_torus(const Lattice& lattice) {
  return lattice.periodic()[row_axis] && lattice.periodic()[column_axis];
}

/// What must be done to rows and weights alike for the nearest unit to be this map's winner.
std::vector<std::string> steps_before_search(const TrainedMap& map) {
  const Scaling& scaling = map.scaling;
  const OnlineRule& rule = map.codebook.rule();
  const auto names_at = [&](const std::vector<Index>& features) {
    std::vector<std::string> names(features.size());
    std::ranges::transform(features, names.begin(),
                           [&](Index f) { return token(map.features[f]); });
    return join(names, ", ");
  };
  std::vector<std::string> steps;
  if (!scaling.logarithmic.empty())
    steps.push_back("take the logarithm of " + names_at(scaling.logarithmic));
  const bool compares_whole_rows = goes_by_angle(rule.metric) || scaling.to_unit_length ||
                                   scaling.removes_mean || scaling.smoothed_width > 0;
  if (compares_whole_rows && std::ranges::any_of(scaling.offsets, std::identity()))
    steps.emplace_back("subtract the log's inputs/scale_offset");
  if (std::ranges::adjacent_find(scaling.divisors, std::not_equal_to()) != scaling.divisors.end()) {
    constexpr std::size_t most_listed = 30;
    steps.push_back(
        scaling.divisors.size() > most_listed
            ? "divide the columns by the log's inputs/scale_divisor"
            : fmt::format("divide the columns by {:.7g}", fmt::join(scaling.divisors, ", ")));
  }
  if (scaling.smoothed_width > 0) steps.emplace_back("smooth the rows only");
  if (scaling.removes_mean) steps.emplace_back("take from the rows only their own means");
  if (scaling.to_unit_length) steps.emplace_back("scale the rows only to the length 1");
  if (!rule.unsearched.empty()) steps.push_back("leave out " + names_at(rule.unsearched));
  if (rule.metric == Metric::manhattan) steps.emplace_back("search by Manhattan distance");
  if (rule.metric == Metric::cosine) steps.emplace_back("search by the cosine");
  if (rule.metric == Metric::inner_product) steps.emplace_back("search by the inner product");
  return steps;
}

std::vector<std::string> lost_in(const std::string& extension, const TrainedMap& map) {
  std::vector<std::string> losses;
  if (extension == ".csv" || extension == ".npy") return losses;
  const Lattice& lattice = map.lattice();
  if (const auto steps = steps_before_search(map); !steps.empty() && extension != ".umx") {
    losses.push_back(fmt::format(
        "a {} holds no scaling or metric, so another program will find other winners; for this "
        "map's, treat the rows and the weights alike: {}",
        extension, join(steps, "; ")));
  }
  if (lattice.is_hex() && extension != ".cod") {
    losses.push_back(fmt::format(
        "a {} cannot say that the grid is hexagonal, with odd rows shifted right; tell the "
        "program that reads it, or export a .cod",
        extension));
  }
  if (std::ranges::count(lattice.periodic(), true) > 0 &&
      !(extension == ".wts" && is_torus(lattice))) {
    losses.push_back(fmt::format(
        "a {} cannot say that edges of the map join; tell the program that reads it", extension));
  }
  return losses;
}

std::string som_pak_codebook(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  const bool is_bubble = map.codebook.rule().neighbourhood.shape == Neighbourhood::Shape::bubble;
  std::string text = fmt::format("{} {} {} {} {}\n#n", map.weights.columns,
                                 map.lattice().is_hex() ? "hexa" : "rect", columns, rows,
                                 is_bubble ? "bubble" : "gaussian");
  for (const std::string& name : map.features) text += ' ' + token(name);
  for (const std::string& loss : lost_in(".cod", map)) text += "\n# " + loss;
  for (Index unit = 0; unit < map.weights.rows; ++unit) {
    const std::string label = token(map.label_of(unit));
    text += fmt::format("\n{}{}{}", weights_as_text(map, unit, ' ', "x"), label.empty() ? "" : " ",
                        label);
  }
  return text + '\n';
}

std::string esom_weights(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  std::string text = fmt::format("%{} {}{}\n%{}\n", rows, columns,
                                 is_torus(map.lattice()) ? " 1" : "", map.weights.columns);
  for (Index unit = 0; unit < map.weights.rows; ++unit)
    text += weights_as_text(map, unit, ' ', "NaN") + '\n';
  return text;
}

/// As ESOM has it, with the units at the corners among the neighbours.
std::string esom_u_matrix(const TrainedMap& map, const Path& output) {
  const auto [rows, columns] = sheet_size(map, output);
  const std::vector<float> heights = u_matrix(map.codebook, Lattice::Contact::side_or_corner);
  std::string text = fmt::format("%{} {}\n", rows, columns);
  for (Index row = 0; row < rows; ++row)
    text += fmt::format("{}\n", fmt::join(std::span(heights).subspan(row * columns, columns), " "));
  return text;
}

std::string numpy_array(const TrainedMap& map) {
  std::vector<Index> shape = map.lattice().shape();
  shape.push_back(map.weights.columns);
  constexpr std::size_t length = 118;  // with the ten bytes before it, a multiple of 64
  std::string header = fmt::format("{{'descr': '{}f{}', 'fortran_order': False, 'shape': ({})}}",
                                   std::endian::native == std::endian::little ? '<' : '>',
                                   map.origins.empty() ? 4 : 8, fmt::join(shape, ", "));
  header.resize(length - 1, ' ');
  const auto bytes_of = [](const auto& values) {
    return std::string(reinterpret_cast<const char*>(values.data()),
                       std::span(values).size_bytes());
  };
  return std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, length, 0} + header + '\n' +
         (map.origins.empty() ? bytes_of(map.weights.values)
                              : bytes_of(with_origins(map.weights, map.origins)));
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
                        weights_as_text(map, unit, ',', ""));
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
  if (!log.is_complete())
    throw Error("{}: has no tour yet; resume the run with {}", log.path().string(),
                spelt("`cortimap resume`", "cortimap.resume(...)"));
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

std::vector<std::string> export_map(const RunLog& log, const Path& output,
                                    std::optional<Index> clusters) {
  if (log.has("maps/ring")) {
    if (clusters) throw Error("{}: a tour has no clusters", log.path().string());
    write_file(output, tour_for(log, output));
    return {};
  }
  const TrainedMap map = TrainedMap::read(log);
  write_file(output, contents_for(map, output, clusters));
  return lost_in(lower_case(output.extension().string()), map);
}

}  // namespace cortimap

#include "experiment/imaging/analyze.hpp"

#include <algorithm>

#include "analysis/figures/cortical_map_figures.hpp"
#include "analysis/measures/millimetres.hpp"
#include "analysis/measures/ocular_dominance.hpp"
#include "analysis/measures/pinwheels.hpp"
#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"
#include "sim/core/version.hpp"
#include "sim/data/input_files.hpp"
#include "sim/formats/images/pixel_map.hpp"
#include "sim/storage/log_writer.hpp"

namespace cortimap {
namespace {

constexpr const char* model_name = "analyze";

std::vector<std::string> sources_of(const MapFiles& files) {
  std::vector<std::string> sources{files.map};
  for (const auto& source : {files.selectivity, files.ocularity, files.baseline}) {
    if (source) sources.push_back(*source);
  }
  return sources;
}

void check_output(const Path& output, const MapAnalysis& request) {
  for (const std::string& source : sources_of(request.files)) {
    if (weakly_canonical(DatasetPath(source).file) == weakly_canonical(output))
      throw Error("{}: is an input, so it cannot be an output too", output.string());
  }
  require_free(output, request.replace);
}

void add_stripe_measures(const CorticalMap& map, std::vector<Measure>& measures) {
  const Lattice lattice(
      {.shape = {map.grid().rows, map.grid().columns}, .periodic = {map.periodic}});
  const EyeStripes stripes = eye_stripes(lattice, map.ocularity);
  measures.insert(measures.end(),
                  {stripes.width_index(),
                   {"right_eye_share", stripes.right_share, "share of pixels with ocularity > 0"}});
}

/// Leaves undefined what the files do not tell.
void drop_guesses(const LoadedMap& loaded, std::vector<Measure>& measures) {
  const auto drop = [&](const std::vector<std::string>& names, const std::string& reason) {
    for (Measure& measure : measures) {
      if (std::ranges::count(names, measure.name) > 0) measure = std::move(measure).unless(reason);
    }
  };
  if (!loaded.has_selectivity)
    drop({"mean_selectivity", "selectivity_correlation"},
         "a map of angles has no selectivity; give " + spelt_option("selectivity"));
  if (!loaded.has_eye_balance) {
    drop({"eye_selectivity", "right_eye_share", "pinwheel_rank", "selectivity_correlation"},
         "the map does not show where the eyes are equal; give " + spelt_option("equal-eyes"));
  }
}

/// How the spacing and the density were found, or why they have no value.
void add_verdicts(const std::vector<Measure>& measures, std::vector<std::string>& notes) {
  std::vector<std::string> by_fit;
  for (const Measure& measure : measures) {
    const std::string& name = measure.name;
    const bool is_by_fit = name == "column_spacing" || name == "pinwheel_density";
    if (is_by_fit && measure.note.empty()) by_fit.push_back(name);
    if ((is_by_fit || name == "pinwheel_count") && !measure.note.empty())
      notes.push_back(fmt::format("{}{}: {}", name,
                                  std::isnan(measure.value) ? " is undefined" : "", measure.note));
  }
  if (!by_fit.empty())
    notes.push_back(join(by_fit, " and ") + ": by the fit to the spectrum's ring");
}

std::string pinwheel_table(const Pinwheels& pinwheels, std::optional<double> pixel_mm) {
  std::vector<std::string> columns{"row", "column", "sign"};
  if (pixel_mm) columns.insert(columns.end(), {"y_mm", "x_mm"});
  std::string text = join(columns, ",") + '\n';
  for (const auto& [cell, sign, row, column] : pinwheels.found) {
    text += fmt::format("{:.3f},{:.3f},{}", row, column, sign);
    if (pixel_mm) text += fmt::format(",{:.6g},{:.6g}", row * *pixel_mm, column * *pixel_mm);
    text += '\n';
  }
  return text;
}

void write_log(const Path& path, const MapFiles& files, const LoadedMap& loaded, Snapshot snapshot,
               const std::vector<std::string>& notes, std::optional<double> pixel_mm) {
  std::vector<Figure> figures = loaded.map.orientation.empty()
                                    ? ocularity_figures()
                                    : cortical_map_figures(!loaded.map.ocularity.empty());
  for (Figure& figure : figures) {
    figure.periodic.assign(2, loaded.map.periodic);
    if (figure.axis_names.empty()) figure.unit_mm = pixel_mm.value_or(0);
  }
  if (!loaded.has_selectivity)
    std::erase_if(figures, [](const Figure& figure) { return figure.name == "selectivity"; });
  RunHeader header{.model = model_name,
                   .program_version = std::string(program_version()),
                   .config = "# A map that was measured, not simulated.\n",
                   .title = "The map in " + files.map,
                   .description = fmt::format("Notes: {}.", join(notes, "; ")),
                   .figures = figures_to_json(figures)};
  for (const std::string& source : sources_of(files))
    std::ranges::copy(InputFiles().sources_of(source), std::back_inserter(header.input_files));
  snapshot.state = {snapshot.maps.front()};
  create_parent_folders(path);
  const OutputLock lock(path);
  LogWriter writer(path, std::move(header), {});
  writer.append(std::move(snapshot));
  writer.close();
}

}  // namespace

AnalyzedMap analyze_map(const MapAnalysis& request) {
  if (request.log) check_output(*request.log, request);
  if (request.pinwheels) check_output(*request.pinwheels, request);
  if (request.log && request.log == request.pinwheels)
    throw Error("-o and --pinwheels name the same file");
  const LoadedMap loaded = load_map(request.files);
  const CorticalMap& map = loaded.map;
  const bool has_orientation = !map.orientation.empty();
  if (request.pinwheels && !has_orientation) throw Error("--pinwheels needs an orientation map");

  Snapshot snapshot;
  const Pinwheels pinwheels = observe_cortical_map(map, &loaded.baseline, snapshot);
  if (!map.ocularity.empty()) add_stripe_measures(map, snapshot.measures);
  drop_guesses(loaded, snapshot.measures);
  if (request.pixel_mm) add_measures_in_mm(*request.pixel_mm, pinwheels, snapshot.measures);

  RunSummary summary{.log = request.log.value_or(""),
                     .model = model_name,
                     .is_complete = true,
                     .measures = snapshot.measures,
                     .notes = loaded.assumptions};
  add_verdicts(snapshot.measures, summary.notes);
  if (request.pinwheels) {
    const auto count = std::ranges::find(snapshot.measures, "pinwheel_count", &Measure::name);
    if (std::isnan(count->value))
      throw Error("{}: has no list of pinwheels: {}", request.files.map, count->note);
    write_file(*request.pinwheels, pinwheel_table(pinwheels, request.pixel_mm));
  }
  if (request.log)
    write_log(*request.log, request.files, loaded, std::move(snapshot), summary.notes,
              request.pixel_mm);
  return {summary, pinwheels};
}

}  // namespace cortimap

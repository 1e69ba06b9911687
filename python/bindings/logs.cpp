#include "experiment/imaging/analyze.hpp"
#include "experiment/report/plot.hpp"
#include "experiment/report/report.hpp"
#include "experiment/run/finding.hpp"
#include "experiment/run/present.hpp"
#include "experiment/run/run.hpp"
#include "python/bindings/user_code.hpp"
#include "python/bindings/waiting.hpp"
#include "sim/core/abandon.hpp"

namespace cortimap::python {
namespace {

MemoryLog show_stimulus(const Path& log, const std::string& stimulus,
                        const std::optional<Numbers<float>>& given, nb::handle settings,
                        std::optional<Step> step, Seed seed, const nb::object& allowed) {
  PythonCode code(allowed);
  const UserCode::InUse in_use(&code);
  PresentRequest request{.log = log, .stimulus = stimulus, .step = step, .seed = seed};
  if (given) request.given.emplace(given->shape(given->ndim() - 1), copy_of(*given));
  request.assignments = to_assignments(settings);
  return result_of([&](Watch&) { return present(request); });
}

/// Each map is a list of its real part, and any imaginary part. Gives JSON, and each pinwheel's
/// row, column and sign.
std::pair<std::string, std::vector<std::vector<double>>> measure_map(
    const std::map<std::string, std::vector<Numbers<double>>>& maps, bool is_orientation,
    const std::optional<std::string>& angles, bool periodic, std::optional<double> pixel_mm,
    std::optional<double> equal_eyes) {
  const auto named = [&](const char* name) {
    return maps.contains(name) ? std::optional<std::string>(name) : std::nullopt;
  };
  MapAnalysis request{
      {.map = "map",
       .kind = is_orientation ? MapFiles::Kind::orientation : MapFiles::Kind::ocular_dominance,
       .periodic = periodic,
       .selectivity = named("selectivity"),
       .ocularity = named("ocularity"),
       .baseline = named("baseline"),
       .equal_eyes = equal_eyes},
      pixel_mm};
  if (angles) {
    const std::vector<std::string>& names = MapFiles::angle_names();
    const auto found = std::ranges::find(names, *angles);
    if (found == names.end())
      throw Error("angles cannot be '{}'{}", *angles, suggestion(*angles, names));
    request.files.angles = static_cast<MapFiles::Angles>(found - names.begin());
  }
  for (const auto& [name, parts] : maps) {
    for (const Numbers<double>& part : parts) {
      Array& array = request.files.held[name].emplace_back(Array{.values = copy_of(part)});
      for (std::size_t axis = 0; axis < part.ndim(); ++axis)
        array.dimensions.push_back({"", static_cast<Index>(part.shape(axis))});
    }
  }
  const AnalyzedMap result = result_of([&](Watch&) { return analyze_map(request); });
  std::vector<std::vector<double>> pinwheels;
  pinwheels.reserve(result.pinwheels.found.size());
  for (const auto& [cell, sign, row, column] : result.pinwheels.found)
    pinwheels.push_back({row, column, static_cast<double>(sign)});
  return {to_json(result.summary), pinwheels};
}

}  // namespace

void bind_logs(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Recording>(module, "Recording")
      .def_prop_ro("title", [](const Recording& log) { return log.header().title; })
      .def_prop_ro("model", [](const Recording& log) { return log.header().model; })
      .def_prop_ro("seed", [](const Recording& log) { return log.header().seed; })
      .def_prop_ro("config", [](const Recording& log) { return log.header().config; })
      .def_prop_ro("is_complete", &Recording::is_complete)
      .def("steps_of", &Recording::steps_of)
      .def("arrays_in", &Recording::arrays_in)
      .def("figure_names", [](const Recording& log) { return names_of(figures_of(log)); })
      .def("series", [](const Recording& log,
                        const std::string& name) { return to_python(log.series(name)); })
      .def("notes",
           [](const Recording& log) {
             std::map<std::string, std::string> notes;
             for (const Measure& measure : log.measures(log.steps().back())) {
               if (!measure.note.empty()) notes[measure.name] = measure.note;
             }
             return notes;
           })
      .def("read", [](const Recording& log, const std::string& path, Step step) {
        std::optional<nb::gil_scoped_release> unlocked(std::in_place);
        Array array = log.read(path, step);
        unlocked.reset();
        return to_python(std::move(array));
      });
  nb::class_<RunLog, Recording>(module, "Log")
      .def(nb::init<const Path&>(), nb::call_guard<nb::gil_scoped_release>());
  nb::class_<MemoryLog, Recording>(module, "MemoryLog")
      .def("write", &MemoryLog::write, nb::call_guard<nb::gil_scoped_release>())
      .def("picture", [](const MemoryLog& finding) {
        return to_bytes(result_of([&](Watch&) { return picture_of(finding, FigureFormat::png); }));
      });

  module.def("write_file", [](const Path& file, const nb::bytes& bytes) {
    write_file(file, std::string_view(bytes.c_str(), bytes.size()));
  });
  module.def("require_free", require_free);
  module.def("report_beside", report_beside);
  module.def("require_free_for_report", require_free_for_report);
  module.def("report", [](const Path& log, const Path& page) {
    wait_for(
        [&](Watch& watch) {
          const MayAbandon drawing([&] { return watch.is_interrupted.load(); });
          write_report(RunLog(log), page);
        },
        {});
  });
  module.def("present", show_stimulus, "log"_a, "stimulus"_a, "given"_a.none(), "settings"_a,
             "step"_a.none(), "seed"_a, "code"_a);
  module.def("analyze", measure_map, "maps"_a, "is_orientation"_a, "angles"_a.none(), "periodic"_a,
             "pixel_mm"_a.none(), "equal_eyes"_a.none());
}

}  // namespace cortimap::python

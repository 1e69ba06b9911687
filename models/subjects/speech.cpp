#include <algorithm>
#include <set>

#include "analysis/measures/labelling.hpp"
#include "analysis/measures/map_quality.hpp"
#include "analysis/measures/trajectory.hpp"
#include "models/catalogue.hpp"
#include "models/front_ends.hpp"
#include "models/subjects/table_subject.hpp"
#include "sim/stimuli/sound_labels.hpp"
#include "sim/stimuli/speech_frames.hpp"

namespace cortimap {
namespace {

constexpr const char* about =
    R"(A phoneme map. Each stimulus is the spectrum of one short frame of sound, less its mean and scaled to length 1, so that loudness does not count. Units come to prefer the sounds of single phonemes, and a spoken word moves the winner along a path. Labels take no part in the online and batch rules: they name the units afterwards.

It is after Kohonen (1988), IEEE Computer 21(3), 11-22. The 15 channels from 200 Hz to 5 kHz and the scaling are recalled, not checked against the paper. The rest of the front end is ours.)";

Figure path_figure(const Lattice& lattice, bool has_labels, const std::string& recording) {
  Figure figure = backdrop_figure(lattice, has_labels);
  figure.name = "path";
  figure.title = "The path of " + recording;
  figure.caption = "From the dot on, the arrows follow the winner from frame to frame.";
  figure.path = "maps/path";
  return figure;
}

/// The first frames of a table, with a code for the recording of each, or none if it does not say.
struct Passage {
  Matrix frames;
  Labels recordings;
  std::string name = "the first frames";

  Passage(const Table& table, Index most)
      : frames(std::min(most, table.values.rows), table.values.columns) {
    std::copy_n(table.values.values.begin(), frames.values.size(), frames.values.begin());
    const Categories* given = table.extra("recording");
    if (given == nullptr || frames.rows == 0) return;
    recordings.assign(given->codes.begin(), given->codes.begin() + frames.rows);
    if (recordings.front() >= 0) name = given->names[recordings.front()];
  }

  Index first_recording_length() const {
    const auto last = std::ranges::adjacent_find(recordings, std::not_equal_to{});
    return last == recordings.end() ? frames.rows : last - recordings.begin() + 1;
  }
};

class Speech : public TableSubject {
 public:
  struct Parameters {
    Path path;
    Path trace;
    SpeechFrames front_end;
    Split split;
    TableSubject::Parameters table;
    std::string recipe;

    void declare(const Schema& schema) {
      const std::size_t first = schema.declarations().size();
      schema.add("path", path,
                 "A sound file or a folder of them, each perhaps with a label file beside it; or a "
                 "table of frames.");
      schema.add("trace", trace,
                 "A sound whose path is drawn. With none, the first recording that is held out.");
      front_end.declare(schema);
      split.declare(schema);
      recipe = recipe_of(schema, first);
      table.declare(schema);
    }
  };

  Speech(const Parameters& parameters, Context& context)
      : TableSubject(load(parameters, context), parameters.table, context.seed),
        traced_(load_trace(parameters, context)) {}

  void observe(const MapView& map, Snapshot& snapshot) const override {
    TableSubject::observe(map, snapshot);
    const Passage passage(scored(), map.occasion.is_last ? scored().values.rows : probe_count);
    const Winners winners = map.codebook.match(passage.frames);
    snapshot.measures.push_back({"step_ratio",
                                 step_ratio(map.lattice(), winners, passage.recordings),
                                 "length of the winner's moves, relative to random ones"});
    if (const Array* labels = find_array(snapshot.maps, "label")) {
      std::set<std::int64_t> used(labels->as<std::int64_t>().begin(),
                                  labels->as<std::int64_t>().end());
      used.erase(unlabelled);
      snapshot.measures.push_back(
          {"mapped_labels", static_cast<double>(used.size()), "labels that have a unit"});
    }
    snapshot.maps.push_back({"path",
                             {{"frame", traced_.frames.rows}},
                             best_units(map.codebook.match(traced_.frames)),
                             "the unit that wins each frame, counted row by row; -1 in silence"});
  }

  std::vector<Figure> figures(const Lattice& lattice) const override {
    std::vector<Figure> figures = TableSubject::figures(lattice);
    figures.insert(figures.begin(),
                   path_figure(lattice, !data().training.labels.empty(), traced_.name));
    return figures;
  }

 private:
  static Table read_heard(const Parameters& parameters, const Path& path) {
    Table table = parameters.front_end.encode_labelled(path, parameters.split.test.column);
    remove_empty_rows(table);
    if (table.values.rows == 0) {
      throw Error("{}: is silent: no frame is above stimulus.silence_db, which is {}",
                  path.string(), parameters.front_end.silence_db);
    }
    return table;
  }

  static std::shared_ptr<const Dataset> load(const Parameters& parameters, Context& context) {
    const Path& path = parameters.path;
    const Split& split = parameters.split;
    require_path(path);
    for (const Path& sound : {path, split.test.path}) {
      if (is_named_as_sound(sound)) note_inputs(context, {label_file_beside(sound)});
    }
    note_inputs(context, {split.test.path});
    return context.load<Dataset>(
        path, split.recipe(parameters.recipe, context.seed),
        [&] { return Dataset{.training = read_heard(parameters, path)}; },
        [&](Dataset& data) {
          data.space = InputSpace::of_points(data.training.feature_names);
          data.space.scaling.removes_mean = true;
          split.apply(data, context.seed, [&] { return read_heard(parameters, split.test.path); });
          data.scale(Scale::unit_length, path);
        });
  }

  Passage load_trace(const Parameters& parameters, Context& context) const {
    constexpr Index legible_frames = 150;
    if (parameters.trace.empty())
      return {scored(), Passage(scored(), legible_frames).first_recording_length()};
    return *context.load<Passage>(parameters.trace, parameters.recipe + "trace", [&] {
      Table table = parameters.front_end.encode(parameters.trace);
      table.values = data().space.scaling.prepared(std::move(table.values));
      return Passage(table, table.values.rows);
    });
  }

  const Table& scored() const {
    return data().test.values.rows > 0 ? data().test : data().training;
  }

  Passage traced_;
};

bool holds_sound(const Path& path) {
  return is_directory(path) ? std::ranges::any_of(files_under(path), is_named_as_sound)
                            : is_named_as_sound(path);
}

Showing show_path(const Placement& placed) {
  Figure figure =
      path_figure(placed.codebook.lattice(), placed.map_has_labels, placed.file.filename());
  figure.path = "state/winners";
  return {figure};
}

}  // namespace

Kind<Subject> speech_subject() {
  return Kind<Subject>::of<Speech>("speech", "The short-time spectra of speech or other sound",
                                   about);
}

FrontEndKind speech_front_end() {
  return {.subject = "speech",
          .recognises = holds_sound,
          .defaults = {"lattice.shape=[8, 12]", "lattice.grid=hex"},
          .restore = restore_declared<SpeechFrames>,
          .show = show_path};
}

}  // namespace cortimap

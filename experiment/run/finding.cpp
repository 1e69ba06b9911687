#include "experiment/run/finding.hpp"

#include "analysis/figures/views.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/core/version.hpp"

namespace cortimap {

MemoryLog finding_of(const RunHeader& source, const Path& log, const std::string& title,
                     const std::vector<Figure>& figures, Snapshot snapshot, Arrays inputs) {
  MemoryLog finding({.model = source.model,
                     .seed = source.seed,
                     .steps = snapshot.step,
                     .program_version = program_version(),
                     .config = source.config,
                     .title = title,
                     .figures = figures_to_json(figures),
                     .parent = log.empty() ? "" : absolute(log).string(),
                     .parent_step = snapshot.step},
                    std::move(inputs));
  // Every log keeps a state.
  if (snapshot.state.empty() && !snapshot.maps.empty()) snapshot.state = {snapshot.maps.front()};
  finding.append(std::move(snapshot));
  return finding;
}

std::string picture_of(const Recording& finding, FigureFormat format) {
  const std::vector<Figure> figures = figures_from_json(finding.header().figures, finding.path());
  if (figures.size() == 1 && finding.has("state/winners"))
    return render_views({{&finding, figures.front(), finding.steps().back()}}, format);
  return render_together(finding, figures, format);
}

FindingOutput::FindingOutput(Path output, const Path& model, const Path& stimulus, bool replace)
    : path(std::move(output)), picture(path) {
  if (path.extension() == ".h5" || path.extension() == ".hdf5") picture.replace_extension(".png");
  const std::string extension = lower_case(picture.extension().string());
  if (extension != ".png" && extension != ".svg" && extension != ".pdf")
    throw Error("{}: a response is written as .h5, .png, .svg or .pdf", path.string());
  for (const Path& file : {path, picture}) {
    const auto is = [&](const Path& input) {
      return exists(file) && exists(input) && equivalent(file, input);
    };
    if (is(model))
      throw Error("{}: is the trained model, so it cannot be the output", file.string());
    if (is(stimulus))
      throw Error("{}: is the stimulus, so the picture needs another name", file.string());
    require_free(file, replace);
  }
}

void FindingOutput::write(const MemoryLog& finding) const {
  if (path != picture) finding.write(path);
  write_file(picture, picture_of(finding, figure_format(picture)));
}

}  // namespace cortimap

#include "models/step_by_step.hpp"

#include <cmath>

namespace cortimap {

void observe_next_step(Codebook codebook, const InputSpace& space, const Block& block,
                       Snapshot& snapshot) {
  const Dimensions lattice = codebook.lattice().dimensions();
  const bool is_distance = codebook.rule().metric == Metric::euclidean;
  std::vector<double> fields = codebook.scores(block.stimuli.row(0));
  for (double& field : fields) {
    field = is_distance ? std::sqrt(field) : -field;
    if (std::isinf(field)) field = undefined;
  }
  const Winners winners = codebook.learn(block);
  const Matrix moved = space.scaling.undone(codebook.weights());

  std::vector<float> marks = space.scaling.undone(block.stimuli).values;
  for (Index f = 0; f < moved.columns; ++f) {
    marks.push_back(winners.of(0) == no_winner ? missing : moved(winners.of(0), f));
  }
  snapshot.maps.insert(
      snapshot.maps.end(),
      {{"next_marks",
        {Dimension::labelled("mark", {"stimulus", "winner"}), space.features},
        marks,
        "the next stimulus, and its winner after the move",
        space.units},
       {"next_fields", lattice, fields, is_distance ? "distance from the stimulus" : "activation"},
       {"next_neighbourhood", lattice, codebook.pulls(winners.units, block.widths[0]),
        "neighbourhood h"},
       {"next_weights", lattice + Dimensions{space.features}, moved.values, "weight",
        space.units}});
}

std::vector<Figure> step_by_step_figures(const Lattice& lattice, std::vector<Figure> figures) {
  for (Figure& figure : figures) {
    if (figure.kind != Figure::Kind::net || figure.array != "state/weights") continue;
    figure.title = "The stimulus and the move";
    figure.caption = "Arrows show the winner and its neighbours moving toward the next stimulus.";
    figure.moved_from = std::exchange(figure.array, "maps/next_weights");
    figure.marks = "maps/next_marks";
  }
  figures.push_back(
      on(lattice, {.name = "competition",
                   .title = "Competition",
                   .caption = "Each unit's field for that stimulus. The best one wins.",
                   .array = "maps/next_fields"}));
  figures.push_back(
      on(lattice, {.name = "cooperation",
                   .title = "Cooperation",
                   .caption = "How strongly each unit learns: fully at the winner, and "
                              "less with distance on the lattice.",
                   .array = "maps/next_neighbourhood",
                   .range = {0, 1}}));
  return figures;
}

}  // namespace cortimap

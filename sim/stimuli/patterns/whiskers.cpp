#include "sim/stimuli/patterns/whiskers.hpp"

#include "sim/stimuli/patterns/kinds.hpp"

namespace cortimap {
namespace {

constexpr const char* about_whiskers =
    R"(The input sheet is cut into square barrels, one for each whisker. A straight edge lies through a random point of the sheet and faces in a random direction. Each whisker behind it is deflected in a direction d of its own, from a von Mises law about the edge's. A barrel's receptors prefer directions that go evenly round the circle, row by row from rightward, and respond with

    contrast (1 + cos(d - preference)) / 2

Source: Wilson, Law, Mitchinson, Prescott and Bednar (2010), PLoS ONE 5, e8778.)";

/// About 0, by rejection.
double von_mises(double concentration, RandomStream& random) {
  while (true) {
    const double angle = random.angle();
    if (random.chance(std::exp(concentration * (std::cos(angle) - 1)))) return angle;
  }
}

}  // namespace

void Whiskers::Parameters::declare(const Schema& schema) {
  scene.declare(schema);
  declare_barrel(schema);
  schema.add("concentration", concentration, Range::at_least(0).at_most(1000),
             "How closely the deflections follow the edge's direction. At 0 they are random.");
}

void Whiskers::Parameters::declare_barrel(const Schema& schema) {
  schema.add("barrel", barrel, Range::at_least(2), "The side of a whisker's barrel, in receptors.");
}

Whiskers::Whiskers(const Parameters& parameters, const Context& context)
    : Pattern(parameters.scene, context), whiskers_(parameters) {
  for (const InputSheet& sheet : sheets()) {
    if (sheet.rows != canvas().rows || sheet.columns != canvas().columns)
      throw Error("whiskers need input sheets of one size");
    if (sheet.rows % whiskers_.barrel != 0 || sheet.columns % whiskers_.barrel != 0) {
      throw Error(
          "an input sheet of {} x {} receptors cannot be cut into barrels of {}; change "
          "`barrel` or the sheet's size",
          sheet.rows, sheet.columns, whiskers_.barrel);
    }
  }
}

std::vector<double> Whiskers::middles(Index receptors, double step) const {
  std::vector<double> places(receptors / whiskers_.barrel);
  for (Index i = 0; i < std::ssize(places); ++i)
    places[i] = step * share(2 * i + 1 - std::ssize(places), 2);
  return places;
}

std::vector<double> Whiskers::xs() const { return middles(canvas().columns, barrel_side()); }
std::vector<double> Whiskers::ys() const { return middles(canvas().rows, -barrel_side()); }

void Whiskers::paint(const View& view, RandomStream& random, std::span<float> image) const {
  const Index side = whiskers_.barrel;
  Item edge = place(view, random, 2 * std::numbers::pi);
  if (!view.scene.position) {
    edge.x = random.uniform(-0.5, 0.5) * static_cast<double>(canvas().columns) / canvas().density;
    edge.y = random.uniform(-0.5, 0.5) * static_cast<double>(canvas().rows) / canvas().density;
  }
  const double facing = std::atan2(edge.cosine, -edge.sine);
  const std::vector<double> across = xs();
  const std::vector<double> down = ys();
  for (Index whisker = 0; whisker < std::ssize(across) * std::ssize(down); ++whisker) {
    const Index row = whisker / std::ssize(across);
    const Index column = whisker % std::ssize(across);
    const double x = across[column] - edge.x - edge.shift_x;
    const double y = down[row] - edge.y - edge.shift_y;
    const bool is_deflected = whiskers_.is_alone
                                  ? std::max(std::abs(x), std::abs(y)) < barrel_side() / 2
                                  : y * edge.cosine - x * edge.sine < 0;
    // Drawn for every whisker, so that each keeps its direction while the edge moves.
    const double direction =
        facing + (whiskers_.is_alone ? 0 : von_mises(whiskers_.concentration, random));
    for (Index i = 0; is_deflected && i < side * side; ++i) {
      const double preference = 2 * std::numbers::pi * share(i, side * side);
      image[(row * side + i / side) * canvas().columns + column * side + i % side] =
          static_cast<float>(view.scene.contrast * (1 + std::cos(direction - preference)) / 2);
    }
  }
}

Kind<Pattern> whiskers_pattern() {
  return Kind<Pattern>::of<Whiskers>("whiskers", "An array of whiskers, deflected by an edge",
                                     about_whiskers);
}

}  // namespace cortimap

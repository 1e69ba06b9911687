#include <algorithm>

#include "sim/stimuli/patterns/pattern.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/networks.hpp"

namespace cortimap {
namespace {

using testing::with;

std::unique_ptr<Model> untrained(const Value& config) {
  Context context;
  return Experiment(config).build_model(0, context);
}

Matrix blob(const InputSpace& space, double contrast) {
  RandomStream random(1, Purpose::probe);
  Matrix image(1, space.features.size);
  plain_pattern("blobs", space)
      ->draw({.contrast = contrast, .spread = 0, .orientation_degrees = 0}, random, image.row(0));
  return image;
}

double peak(const Response& response, std::string_view map) {
  return std::ranges::max(array_named(response.maps, map).numbers());
}

}  // namespace

TEST_CASE("GCAL's front end gives the values that its equations do") {
  const auto model = untrained(load_config("gcal"));
  const Response strong = model->show_response(blob(model->input_space(), 1));
  CHECK(peak(strong, "lgn_on_before") == Approx(6.4390).margin(5e-5));
  CHECK(peak(strong, "lgn_on") == Approx(0.51717).margin(5e-6));
  CHECK(peak(strong, "lgn_off") == Approx(0.41878).margin(5e-6));
  CHECK(peak(model->show_response(blob(model->input_space(), 0.1)), "lgn_on") ==
        Approx(0.47907).margin(5e-6));
}

TEST_CASE("at the published size, GCAL's fields have the published numbers of connections") {
  const auto connections = [](const std::string& source, double radius) {
    const auto network = testing::network_of(testing::toml(
        fmt::format("sheet = {{ retina = {{ {} }}, cortex = {{ side = 1.5, density = 98 }} }}\n"
                    "projection.afferent.radius = {}",
                    source, radius)));
    Index count = 0;
    for (Index unit = 0; unit < network->wiring().geometry(1).units(); ++unit)
      count += std::ranges::count_if(network->field(0, unit), [](float w) { return w > 0; });
    return count;
  };
  CHECK(2 * connections("side = 3, density = 24", 0.27083) == 5'920'866);
  CHECK(connections("side = 1.5, density = 98", 0.104) == 7'090'705);
  CHECK(connections("side = 1.5, density = 98", 0.22917) == 30'149'001);
}

TEST_CASE("units that have seen one orientation are measured to prefer it") {
  const Snapshot last = testing::simulate(
      with(load_config("gcal"), {"steps=300", "sheet.v1.density=24", "projection.afferent.rate=2",
                                 "stimulus.orientation_degrees=45"}));
  CHECK(last.measure("territory_45") > 0.95);
}

TEST_CASE("a lesioned part of a sheet is silent") {
  const auto model = untrained(with({}, {"model=network", "lesion.sheet={ row = [0, 11] }"}));
  const Index pixels = model->input_space().features.size;
  const std::vector<float> activity =
      model->respond({pixels, std::vector<float>(pixels, 1)}, {}).values;
  CHECK(std::ranges::max(std::span(activity).first(12 * 24)) == 0);
  CHECK(std::ranges::min(std::span(activity).last(12 * 24)) == Approx(1));
}

TEST_CASE("bad wiring is named") {
  const auto wired = [](const std::string& change) {
    untrained(with(load_config("gcal"), {change}));
  };
  CHECK_THROWS_WITH(wired("projection.afferent.to=v2"), CONTAINS("did you mean 'v1'"));
  CHECK_THROWS_WITH(untrained(with(load_config("gcal"), {"projection.on_centre.from=v1",
                                                         "projection.off_centre.from=v1"})),
                    CONTAINS("loop"));
  CHECK_THROWS_WITH(wired(R"(projection.afferent.from=["retina", "lgn_on"])"), CONTAINS("differ"));
  CHECK_THROWS_WITH(wired("periodic=true"), CONTAINS("must be the same"));
  CHECK_THROWS_WITH(wired("sheet.v1.density=2000"), CONTAINS("GB of memory"));
}

}  // namespace cortimap

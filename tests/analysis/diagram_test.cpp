#include "analysis/figures/diagram.hpp"

#include <algorithm>

#include "sim/core/random.hpp"
#include "tests/support/catch.hpp"

namespace cortimap::drawing {

TEST_CASE("a diagram's links join their boxes, and pass behind none") {
  RandomStream random(GENERATE(range(0, 20)), Purpose::probe);
  Diagram diagram;
  for (Index node = 0; node < 12; ++node) {
    diagram.nodes.push_back({{.words = std::string(1 + random.below(12), 'm')}});
    diagram.links.push_back({random.below(12), random.below(12), {.words = "link"}});
  }
  diagram.arrange(GENERATE(10, 200));

  const auto lies_in = [](Point point, const Box& box) { return box.overlaps({point.x, point.y}); };
  for (const Diagram::Link& link : diagram.links) {
    CHECK(lies_in(link.path.front(), diagram.nodes[link.source].box.grown(0.01)));
    CHECK(lies_in(link.path.back(), diagram.nodes[link.target].box.grown(0.01)));
    bool is_hidden = false;
    for (std::size_t i = 1; i < link.path.size(); ++i) {
      for (const double along : {0.1, 0.3, 0.5, 0.7, 0.9}) {
        const Point point{std::lerp(link.path[i - 1].x, link.path[i].x, along),
                          std::lerp(link.path[i - 1].y, link.path[i].y, along)};
        for (const Diagram::Node& node : diagram.nodes) is_hidden |= lies_in(point, node.box);
      }
    }
    CHECK_FALSE(is_hidden);
  }
}

}  // namespace cortimap::drawing

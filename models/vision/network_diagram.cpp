#include "models/vision/network_diagram.hpp"

#include <fmt/ranges.h>

namespace cortimap {
namespace {

LinkEffect effect_of(const ProjectionParameters& projection) {
  if (projection.combination == ProjectionParameters::Combination::divide)
    return LinkEffect::divides;
  const Schedule& strength = projection.strength;
  if (projection.is_signed || projection.shape == ProjectionParameters::Shape::centre_surround ||
      strength.from * strength.to < 0)
    return LinkEffect::has_both_signs;
  return strength.from + strength.to < 0 ? LinkEffect::inhibits : LinkEffect::excites;
}

std::string label_of(const ProjectionParameters& projection) {
  const std::vector<Index>& delays = projection.delays;
  if (delays.back() == 0) return projection.name;
  const bool is_a_run = delays.size() > 2 && delays.back() - delays.front() < std::ssize(delays);
  return is_a_run ? fmt::format("{} (delay {}–{})", projection.name, delays.front(), delays.back())
                  : fmt::format("{} (delay {})", projection.name, fmt::join(delays, ", "));
}

}  // namespace

Figure wiring_figure() {
  return {.name = "wiring",
          .kind = Figure::Kind::wiring,
          .title = "Wiring",
          .caption =
              "The sheets at the start, from the input upward, with their rows and columns. A "
              "projection that inhibits ends in a bar, and one that divides in a diamond. Lateral "
              "ones loop back, feedback points down, and delays are in steps.",
          .array = "inputs/wiring_links",
          .names = "inputs/wiring_link_names",
          .sheets = "inputs/wiring_sheets"};
}

Arrays wiring_arrays(const Wiring& wiring) {
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> links;
  std::vector<std::string> labels;
  const auto add_link = [&](Index source, Index target, LinkEffect effect, bool learns,
                            std::string label) {
    links.insert(links.end(), {source, target, static_cast<Index>(effect), learns ? 1 : 0});
    labels.push_back(std::move(label));
  };
  for (const ProjectionParameters& projection : wiring.projections) {
    const bool learns = projection.rule && projection.rate.from + projection.rate.to > 0;
    for (const std::string& source : projection.from) {
      add_link(wiring.sheet_index(source), wiring.sheet_index(projection.to), effect_of(projection),
               learns, label_of(projection));
    }
  }
  for (Index i = 0; i < std::ssize(wiring.sheets); ++i) {
    sizes.insert(sizes.end(), {wiring.geometry(i).rows, wiring.geometry(i).columns});
    if (wiring.sheets[i].gain_control) add_link(i, i, LinkEffect::divides, false, "gain control");
  }
  const Dimension link{"wiring_link", std::ssize(labels)};
  return {{"wiring_sheets",
           {Dimension::labelled("wiring_sheet", names_of(wiring.sheets)),
            Dimension::labelled("wiring_axis", {"rows", "columns"})},
           sizes,
           "units along each axis of each sheet"},
          {"wiring_links",
           {link, Dimension::labelled("wiring_fact", {"source", "target", "effect", "learns"})},
           links,
           "the sheets that each link joins, and whether it excites (0), inhibits (1), divides (2) "
           "or has both signs (3)"},
          {"wiring_link_names", {link}, labels, "the projection of each link, with its delays"}};
}

}  // namespace cortimap

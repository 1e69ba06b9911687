#include "analysis/figures/imaging_figures.hpp"

#include <numbers>

#include "analysis/figures/cortical_map_figures.hpp"

namespace cortimap {
namespace {

Figure sheet(const std::string& name, std::string title, std::string caption,
             Colours colours = Colours::sequential, std::vector<double> range = {}) {
  return {.name = name,
          .title = std::move(title),
          .caption = std::move(caption),
          .array = "maps/" + name,
          .colours = colours,
          .range = std::move(range)};
}

Figure of_angles(const std::string& name, std::string title, std::string caption) {
  return sheet(name, std::move(title), std::move(caption), Colours::cyclic, {0, std::numbers::pi});
}

Figure profile(const std::string& name, std::string title, std::string caption) {
  return {.name = name,
          .kind = Figure::Kind::profile,
          .title = std::move(title),
          .caption = std::move(caption),
          .array = "maps/" + name,
          .scales_from_zero = true,
          .x = "maps/" + name + "_at"};
}

std::vector<Figure> stages() {
  const char* const of_power =
      "The spectrum, averaged over directions. Only a peak shows a typical spacing.";
  return {
      of_angles("raw_orientation", "The map as it was measured",
                "Before any cleaning. Blank pixels are masked."),
      of_angles("detrended_orientation", "The map without its trend",
                "The best quadratic is taken away, and outliers are capped."),
      profile("orientation_power", "Is there a typical spacing?", of_power),
      sheet("raw_ocularity", "Ocular dominance as it was measured",
            "Before any cleaning. Blank pixels are masked.", Colours::diverging),
      profile("ocularity_power", "Do the eyes' bands have a typical spacing?", of_power),
      sheet("local_spacing", "Local column spacing",
            "The wavelength of the wavelets that fit best."),
      sheet("direction", "Direction preference", "Hue is the preferred direction.", Colours::cyclic,
            {0, 2 * std::numbers::pi}),
      sheet("local_homogeneity", "Local homogeneity",
            "1 where all neighbours prefer the same, and near 0 at a pinwheel.",
            Colours::sequential, {0, 1}),
      sheet("orientation_gradient", "Fractures",
            "How fast the preference changes. Lines above 540 degrees per spacing are fractures.",
            Colours::sequential, {0, 720}),
      profile("neighbour_distances", "Distances between pinwheels",
              "From each pinwheel that lies well inside the mask, to its nearest neighbours."),
      profile("density_variability", "Variability of the density",
              "Pinwheels that keep apart vary less than points at random."),
      profile("crossing_angles", "Crossing angles",
              "At which iso-orientation lines meet the borders between the eyes.")};
}

std::vector<Figure> of_cells() {
  return {{.name = "cells",
           .kind = Figure::Kind::net,
           .title = "The cells",
           .caption = "Hue is the preferred orientation.",
           .array = "maps/cell_places",
           .components = {0, 1},
           .lattice_axes = 1,
           .colours = Colours::cyclic,
           .range = {0, std::numbers::pi},
           .links = false,
           .y_down = true,
           .unit_values = "maps/cell_preferences"},
          profile("preference_difference", "Difference of preference against distance",
                  "Over all pairs of cells, and with the preferences shuffled among them.")};
}

std::vector<Figure> of_retinotopy() {
  return {sheet("field_sign", "Visual field sign",
                "Neighbouring areas mirror the visual field, so the sign changes at their border.",
                Colours::diverging, {-1, 1}),
          {.name = "areas",
           .kind = Figure::Kind::regions,
           .title = "Visual areas",
           .caption = "Patches of one sign, numbered from the largest.",
           .array = "maps/areas",
           .names = "final/area_names"},
          sheet("altitude", "Altitude", "The height in the visual field that each pixel prefers."),
          sheet("azimuth", "Azimuth", "The bearing in the visual field that each pixel prefers.")};
}

}  // namespace

std::vector<Figure> figures_of_measured(const Arrays& maps) {
  const auto has = [&](const char* name) { return find_array(maps, name) != nullptr; };
  std::vector<Figure> figures = of_cells();
  for (const auto& more :
       {has("orientation") ? cortical_map_figures(has("ocularity")) : ocularity_figures(), stages(),
        of_retinotopy()})
    figures.insert(figures.end(), more.begin(), more.end());
  std::erase_if(figures, [&](const Figure& figure) {
    return !has(figure.array.c_str() + std::size("maps"));
  });
  return figures;
}

}  // namespace cortimap

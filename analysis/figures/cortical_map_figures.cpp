#include "analysis/figures/cortical_map_figures.hpp"

#include <numbers>

namespace cortimap {
namespace {

void add_spectrum_figures(const std::string& of, std::vector<Figure>& figures) {
  figures.push_back(as_spectrum({.name = of + "_spectrum",
                                 .title = "Spectrum of the " + of + " map",
                                 .caption = "Columns that repeat at one spacing in all directions "
                                            "give a ring. On an oblong map it is an ellipse.",
                                 .array = "maps/" + of + "_spectrum"}));
  figures.push_back(
      {.name = of + "_ring",
       .kind = Figure::Kind::profile,
       .title = "The " + of + " ring and its fit",
       .caption = "The spectrum, averaged over directions. The column spacing is one over the "
                  "frequency at the fitted peak. No fit is drawn where there is no ring.",
       .array = "maps/" + of + "_ring",
       .range = {-0.1, 1.1},
       .x = "maps/ring_frequency"});
}

}  // namespace

Figure as_spectrum(Figure figure) {
  figure.axis_names = {"vertical frequency (cycles per map)",
                       "horizontal frequency (cycles per map)"};
  figure.colours = Colours::grey;
  figure.scales_from_end = true;
  return figure;
}

std::vector<Figure> cortical_map_figures(bool has_ocularity) {
  std::vector<Figure> figures{
      {.name = "orientation",
       .title = "Orientation preference",
       .caption = std::string("Hue is the preferred orientation. White and black dots are "
                              "pinwheels of positive and negative sign.") +
                  (has_ocularity ? " Lines are the borders between the eyes." : ""),
       .array = "maps/orientation",
       .colours = Colours::cyclic,
       .range = {0, std::numbers::pi},
       .pinwheels = "maps/pinwheels",
       .borders = has_ocularity ? "maps/ocularity" : ""},
      {.name = "selectivity",
       .title = "Orientation selectivity",
       .caption = "How strongly each unit prefers its orientation. It falls to zero at pinwheels.",
       .array = "maps/selectivity",
       .scales_from_zero = true}};
  add_spectrum_figures("orientation", figures);
  if (!has_ocularity) return figures;
  std::vector<Figure> of_eyes = ocularity_figures();
  of_eyes.front().pinwheels = "maps/pinwheels";
  of_eyes.front().caption += " Dots are the pinwheels of the orientation map.";
  figures.insert(figures.end(), of_eyes.begin(), of_eyes.end());
  return figures;
}

std::vector<Figure> ocularity_figures() {
  std::vector<Figure> figures{{.name = "ocularity",
                               .title = "Ocular dominance",
                               .caption = "Which eye drives each unit more.",
                               .array = "maps/ocularity",
                               .colours = Colours::diverging,
                               .range_ends = {"left eye", "right eye"}}};
  add_spectrum_figures("ocularity", figures);
  return figures;
}

}  // namespace cortimap

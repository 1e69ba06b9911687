#include "analysis/figures/figure.hpp"

#include <nlohmann/json.hpp>

#include "sim/core/error.hpp"

namespace cortimap {

// NOLINTBEGIN(modernize-avoid-c-arrays, readability-identifier-naming): the library's macros
NLOHMANN_JSON_SERIALIZE_ENUM(Colours, {{Colours::sequential, "sequential"},
                                       {Colours::diverging, "diverging"},
                                       {Colours::cyclic, "cyclic"},
                                       {Colours::grey, "grey"},
                                       {Colours::brightness, "brightness"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Figure::Kind, {{Figure::Kind::sheet, "sheet"},
                                            {Figure::Kind::regions, "regions"},
                                            {Figure::Kind::net, "net"},
                                            {Figure::Kind::gallery, "gallery"},
                                            {Figure::Kind::curves, "curves"},
                                            {Figure::Kind::profile, "profile"},
                                            {Figure::Kind::wiring, "wiring"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(
    Figure, name, kind, title, caption, array, components, measures, lattice_axes, hex, periodic,
    colours, range, range_ends, names, links, y_down, unit_values, points, point_codes, marks,
    guide, moved_from, scales_each_unit, scales_from_end, x, pinwheels, borders, path, words,
    word_units, axis_names, scales_from_zero, writes_values, unit_codes, reverses_colours, unit_mm,
    highlight, marked_units, margin, has_zero_line, sheets)
// NOLINTEND(modernize-avoid-c-arrays, readability-identifier-naming)

std::string figures_to_json(const std::vector<Figure>& figures) {
  static const nlohmann::json defaults = Figure{};
  nlohmann::json list = figures;
  for (nlohmann::json& figure : list) {
    for (const auto& [key, value] : defaults.items()) {
      if (key != "kind" && figure[key] == value) figure.erase(key);
    }
  }
  return list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<Figure> figures_from_json(const std::string& json, const std::string& log) {
  try {
    return nlohmann::json::parse(json).get<std::vector<Figure>>();
  } catch (const nlohmann::json::exception&) {
    throw Error("{}: is damaged: its descriptions of figures cannot be read", log);
  }
}

}  // namespace cortimap

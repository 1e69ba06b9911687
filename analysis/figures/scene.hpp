#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/figures/axis.hpp"

/// A scene is what a figure shows, with no knowledge of logs behind it or of paper ahead of it:
/// panels of marks. Places are in the coordinates of a panel's axes, and sizes in ems.
namespace cortimap::drawing {

/// The distance between the rows of a hexagonal grid: sqrt(3) / 2.
inline constexpr double hex_row_spacing = 0.8660254037844386;

/// Coloured cells that fill their panel. Cell (row, column) lies at x = column, y = row.
struct Cells {
  Raster colours;
  bool is_hex = false;  ///< odd rows lie 1/2 further right
  /// Row by row, or none. They are written only if all fit in their cells.
  std::vector<std::string> texts;

  Point centre(Index row, Index column) const;
  /// Clockwise, from the top corner of a hexagon or the top left of a square.
  std::vector<Point> corners(Index row, Index column) const;
};

struct Lines {
  std::vector<std::vector<Point>> paths;
  Pen pen;
};

struct Area {
  std::vector<Point> outline;
  Colour colour = ink;
  double opacity = 1;
};

struct Dots {
  std::vector<Point> centres;
  std::vector<Colour> colours;
  double radius = 0.2;
  double opacity = 1;
};

struct Arrows {
  std::vector<std::pair<Point, Point>> from_to;
  Pen pen;
};

/// Each is moved a little, or else left out, so that it covers none before it.
struct Names {
  std::vector<std::pair<Point, std::string>> items;
  bool is_beside = false;   ///< the place itself stays in view
  bool may_shrink = false;  ///< all get smaller before any is left out
};

/// In the lower right corner, of a round length in the millimetres of the x axis.
struct ScaleBar {
  static double length_mm(const Axis& x);
};

/// Words for which a diagram has left room. They are one unit of the x axis in size.
struct Label {
  Point centre;
  std::string words;
  bool is_turned = false;
  Colour ground = paper;
};

using Mark = std::variant<Cells, Lines, Area, Dots, Arrows, Names, Label, ScaleBar>;

struct ColourScale {
  Colours colours = Colours::sequential;
  Axis axis;
  std::vector<std::string> ends;  ///< what low and high mean, or nothing
  std::vector<Colour> own{};      ///< in place of the map's colours
  bool is_reversed = false;

  Colour operator()(double value) const { return at_fraction(axis.fraction(value)); }
  Colour at_fraction(double fraction) const;
};

struct Panel {
  enum class Border { none, corner, box };

  std::string title;
  Axis x;
  Axis y;
  double aspect = 1;  ///< height over width
  Border border = Border::box;
  std::vector<Mark> marks;  ///< from back to front
  std::optional<ColourScale> scale;
};

struct LegendEntry {
  enum class Symbol { patch, dot, line, dashes };

  std::string name;
  Colour colour = ink;
  Symbol symbol = Symbol::patch;

  bool operator==(const LegendEntry&) const = default;
};

struct Scene {
  std::string title;
  std::vector<Panel> panels;
  Index columns = 0;                 ///< if they fit; 0 for as many as look well
  std::optional<ColourScale> scale;  ///< of all panels
  std::vector<LegendEntry> legend;
  std::vector<std::string> notes;  ///< sentences, such as on what was left out
  bool is_crowded = false;         ///< its words need the whole width of a page

  /// Passes over those that are there already.
  void add_to_legend(const std::vector<LegendEntry>& entries);
};

/// The panel that `cells` fill, with row 0 on top and unlabelled axes.
Panel panel_of(Cells cells);

}  // namespace cortimap::drawing

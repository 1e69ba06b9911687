#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/core/types.hpp"

namespace cortimap {

/// `grey` is ink on paper, and `brightness` runs the other way, from black to white.
enum class Colours { sequential, diverging, cyclic, grey, brightness };

enum class LinkEffect { excites, inhibits, divides, has_both_signs };

/// A figure, as data: what to draw, and which arrays of the log to draw it from. Arrays are named
/// by path ("maps/ocularity") and described here without their time dimension. Axes and colour bars
/// take their words from the arrays' `long_name`, `units` and dimension labels.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by meaning, and never many
struct Figure {
  enum class Kind {
    /// `array` (lattice...) as coloured cells with a colour bar. With one more dimension, a small
    /// sheet for each of `components` (all, if none are given), each on a scale of its own.
    sheet,
    /// `array` (lattice...) of codes into `names`, as named patches; -1 is left blank.
    regions,
    /// `array` (lattice..., coordinate): units at their places in input space, joined as on the
    /// lattice. `components` picks two coordinates, or three for a view in perspective.
    net,
    /// `array` (lattice..., y, x): one small image for each unit; NaN is left blank. With a
    /// dimension of two channels before y, each pixel shows the larger, in its channel's colour.
    gallery,
    /// The `measures` against the step.
    curves,
    /// `array` (lattice...) against the position along the longest axis, or against `x`: a line for
    /// each index of the other axes. With one more dimension, `components` picks from it.
    profile,
    /// `array` (link, [source, target, effect, learns]): arrows between the `sheets`, each labelled
    /// by one of `names`. An effect is a `LinkEffect`.
    wiring,
  };

  std::string name;  ///< what `cortimap plot` calls it
  Kind kind = Kind::sheet;
  std::string title;
  std::string caption;  ///< how to read it, in a sentence or two
  std::string array;
  std::vector<Index> components;
  std::vector<std::string> measures;

  // The lattice that the leading dimensions of `array` span.
  Index lattice_axes = 2;
  bool hex = false;
  std::vector<bool> periodic;
  /// Of its rows and its columns, in place of the dimensions' names. Without them, a gallery has no
  /// axes.
  std::vector<std::string> axis_names;

  double unit_mm = 0;  ///< the distance between a sheet's neighbours, where that is known

  Colours colours = Colours::sequential;
  std::vector<double> range;               ///< low and high; from the whole run's values if empty
  std::vector<std::string> range_ends;     ///< what low and high mean, such as "left eye"
  std::vector<std::uint32_t> own_colours;  ///< as 0xRRGGBB, evenly spaced, in place of that map
  bool reverses_colours = false;           ///< the map runs from high to low
  std::string names;                       ///< an array of text: the names of codes

  // Over a sheet on a square grid.
  std::string pinwheels;  ///< (lattice...): +1 or -1 puts a dot toward the next row and column
  std::string borders;    ///< (lattice...): a line follows its changes of sign
  std::string contours;   ///< (lattice...): a line follows each of `contour_levels`
  std::vector<double> contour_levels;
  double contour_period = 0;  ///< of that array, if it is an angle
  /// (lattice...): colours fade where it is small
  std::string highlight;
  std::string marked_units;  ///< (mark): units that get a dot, counted row by row

  // Over a sheet or regions on any grid. Units are counted row by row, and -1 is none.
  std::string path;        ///< (moment): units that are visited in turn
  std::string words;       ///< (word): text, the most important first
  std::string word_units;  ///< (word): the unit at which each is written

  /// Scales span the values of the last step, for a map whose wild start would flatten its end.
  bool scales_from_end = false;
  /// The colour scale reaches 0, so that nearly equal amounts look nearly equal.
  bool scales_from_zero = false;
  /// A sheet's cells also give their values as numbers, other than 0, where those fit.
  bool writes_values = false;

  // For a net.
  bool links = true;        ///< false where the units are not neighbours on any lattice
  bool y_down = false;      ///< the second coordinate counts rows of an image
  std::string unit_values;  ///< (lattice...): colours the units by `colours` and `range`
  std::string unit_codes;   ///< (lattice...): codes into `names`, which colour the units instead
  std::string points;       ///< (sample, coordinate): stimuli, drawn faintly behind
  std::string point_codes;  ///< (sample): codes into `names`, which colour the points
  std::string marks;        ///< (mark, coordinate): points singled out and named by their labels
  std::string guide;        ///< (point, coordinate): a line to compare the net with
  std::string moved_from;   ///< like `array`: an arrow leads from there to each unit that moved

  // For a gallery.
  bool scales_each_unit = false;  ///< each image is divided by its largest magnitude

  // For a profile.
  std::string x;       ///< (position)
  std::string margin;  ///< like `array`: a band reaches this far to either side of each line
  bool has_zero_line = false;

  // For a wiring.
  std::string sheets;  ///< (sheet, [rows, columns]), labelled, each after those that drive it

  bool operator==(const Figure&) const = default;
};

std::string figures_to_json(const std::vector<Figure>& figures);
/// `log` is named in errors.
std::vector<Figure> figures_from_json(const std::string& json, const std::string& log);

}  // namespace cortimap

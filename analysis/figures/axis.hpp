#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "analysis/figures/canvas.hpp"

namespace cortimap::drawing {

/// Empty until it includes a value.
struct Interval {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  double size() const { return high - low; }
  /// Passes over what is not finite.
  void include(double value);
  void include(std::span<const double> values);
  void include(const Interval& other);
  /// Never empty or a single value, and wider on each side by a share of its size.
  Interval padded(double margin) const;
};

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  Interval range{0, 1};
  std::string label;
  bool is_shown = true;
  bool is_reversed = false;
  bool is_whole = false;     ///< ticks only at whole numbers
  bool is_unsigned = false;  ///< ticks show magnitudes
  /// If positive, the axis is logarithmic above about this value, and still reaches zero.
  double logarithmic_above = 0;
  double last_tick = std::numeric_limits<double>::infinity();  ///< no round number lies above it
  std::vector<Tick> named_ticks;                               ///< in place of round numbers
  // Its ticks read (value - origin) x unit.
  double origin = 0;
  double unit = 1;

  /// The axis of those readings.
  Axis as_read() const;
  /// 0 at the left or bottom, 1 at the right or top.
  double fraction(double value) const;
  /// The value at the fraction 1/2.
  double middle() const;
};

/// Ticks at 0, 1, 2...
std::vector<Tick> category_ticks(const std::vector<std::string>& names);
/// "name (units)", or the name alone for a pure number.
std::string with_units(const std::string& name, const std::string& units);
/// A name from a log as it is printed: with spaces for its underscores, so that it can wrap.
std::string in_words(std::string name);
/// With the decimals that tell apart about a hundred values in `range`, or fewer if they are 0.
std::string number_within(double value, const Interval& range);

/// An axis as it is drawn along one side of a box: as many ticks as fit, and its label.
class Ruler {
 public:
  enum class Side { left, bottom };

  Ruler() = default;
  /// `label_room` is the length at which the axis's label wraps.
  Ruler(const Axis& axis, Side side, double length, double label_room, double em);

  /// How far it reaches away from the box, and past each end of its side.
  double depth() const { return ticks_depth_ + label_.size().height; }
  double overhang() const { return overhang_; }
  void draw(Canvas& canvas, const Box& box) const;

 private:
  struct Placed {
    double along = 0;  ///< from the left or bottom
    Text text;
    Size size;
  };
  double extent_along(const Placed& tick) const;
  bool try_ticks(const Axis& axis, const std::vector<Tick>& ticks, double length, double gap,
                 double wrap_at = 0);
  bool try_every_name(const Axis& axis, double length, double gap);
  void choose_named_ticks(const Axis& axis, double length);
  void choose_ticks(const Axis& axis, double length);

  Side side_ = Side::bottom;
  double em_ = 0;
  double tick_size_pt_ = 0;
  bool is_turned_ = false;
  std::vector<Placed> ticks_;
  Text label_;
  double ticks_depth_ = 0;
  double overhang_ = 0;
};

}  // namespace cortimap::drawing

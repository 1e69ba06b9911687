#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/lattice/sheet_geometry.hpp"
#include "sim/learning/schedule.hpp"
#include "sim/network/learning_rule.hpp"

namespace cortimap {

/// Which source units a unit's connection field holds.
struct FieldShape {
  Index radius = 0;  ///< in source units
  /// If not, it holds the offsets with dx^2 + dy^2 <= (radius + 1/2)^2.
  bool is_square = false;
  std::optional<double> patch{};  ///< the side of the squares of the target that share a field

  Index across() const { return 2 * radius + 1; }
  /// Of its row at this offset.
  Index half_width(Index dy) const;
  /// The connections in a field that no edge crops.
  Index size() const;
  /// The source's row or column at the middle of the fields of a row or column of the target.
  Index centre(int axis, const SheetGeometry& source, const SheetGeometry& target,
               Index index) const;
};

/// A [projection.NAME] table.
struct ProjectionParameters {
  enum class Shape { random, gaussian, centre_surround, flat };
  enum class Field { disc, square };
  enum class Combination { add, divide };
  enum class Normalisation { divisive, subtractive, none };

  std::string name;
  std::vector<std::string> from{"retina"};
  std::string to = "cortex";
  std::vector<Index> delays{0};
  Combination combination = Combination::add;
  Schedule strength = Schedule::constant(1);

  Field field = Field::disc;
  std::optional<double> patch;
  Schedule radius = Schedule::constant(0.25);
  double largest_radius = 0;

  Shape shape = Shape::random;
  double sigma = 0.25;
  double surround_sigma = 1;
  double inner_radius = 0;

  std::shared_ptr<const LearningRule> rule;  ///< null for "none"
  Schedule rate = Schedule::constant(0.1);
  Normalisation normalisation = Normalisation::divisive;
  std::string group;
  bool is_signed = false;
  std::optional<double> largest_weight;

  void declare(const Schema& schema);

  /// If not, all units share one kernel, which is no part of the state.
  bool has_own_weights() const { return rule != nullptr || shape == Shape::random; }
  bool has_trace() const { return rule != nullptr && rule->traits.first_trace.has_value(); }
  /// Whether all its sources are its target.
  bool is_lateral() const;
  bool has_no_delay() const { return delays.front() == 0; }
  /// Each sheet of `from` at each delay, the delays changing fastest.
  Index source_count() const { return std::ssize(from) * std::ssize(delays); }
  std::vector<std::string> source_names() const;

  FieldShape field_shape(const SheetGeometry& source, double at_radius) const;
  /// The first weights, in the square around a field, and zero outside the field.
  std::vector<float> kernel(const FieldShape& extent, double density) const;

 private:
  void declare_field(const Schema& schema);
  void declare_learning(const Schema& schema);
};

}  // namespace cortimap

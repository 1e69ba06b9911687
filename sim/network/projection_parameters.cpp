#include "sim/network/projection_parameters.hpp"

#include <algorithm>
#include <numeric>

#include "sim/data/input_files.hpp"

namespace cortimap {
namespace {

/// A function of the squared distance, masked to the field first, and then scaled to the sum 1.
template <class Profile>
std::vector<double> unit_sum_field(const FieldShape& field, const Profile& profile) {
  std::vector<double> values;
  for (Index dy = -field.radius; dy <= field.radius; ++dy) {
    for (Index dx = -field.radius; dx <= field.radius; ++dx) {
      const bool is_inside = std::abs(dx) <= field.half_width(dy);
      values.push_back(is_inside ? profile(static_cast<double>(square(dx) + square(dy))) : 0);
    }
  }
  const double sum = std::reduce(values.begin(), values.end());
  for (double& value : values) value = sum > 0 ? value / sum : 0;
  return values;
}

std::vector<double> gaussian_field(const FieldShape& field, double sigma) {
  return unit_sum_field(field,
                        [&](double squared) { return std::exp(-squared / (2 * square(sigma))); });
}

}  // namespace

Index FieldShape::half_width(Index dy) const {
  if (is_square) return radius;
  return static_cast<Index>(
      std::sqrt(square(static_cast<double>(radius) + 0.5) - static_cast<double>(square(dy))));
}

Index FieldShape::size() const {
  Index count = 0;
  for (Index dy = -radius; dy <= radius; ++dy) count += 2 * half_width(dy) + 1;
  return count;
}

Index FieldShape::centre(int axis, const SheetGeometry& source, const SheetGeometry& target,
                         Index index) const {
  const double position = target.position(axis, index);
  if (!patch) return source.index_at(axis, position);
  const double corner = -target.side(axis) / 2;
  return source.index_at(axis,
                         corner + (std::floor((position - corner) / *patch + 1e-6) + 0.5) * *patch);
}

void ProjectionParameters::declare(const Schema& schema) {
  schema.add("from", from,
             "The source sheets. A unit's weights from all of them are normalised together.");
  schema.add("to", to, "The target sheet. If it is the source too, the projection is lateral.");
  schema.add("delay", delays, Range::at_least(0).at_most(1000),
             "It reads its sources as they were so many steps ago. With a list, it reads them at "
             "each of those delays, through a field for each.");
  if (delays.empty() || std::ranges::adjacent_find(delays, std::greater_equal{}) != delays.end())
    schema.reject("delay", "a number of steps, or a rising list of them");
  if (delays.size() == 1) schema.amend("delay", {delays.front()});
  schema.choose("combination", combination, {"add", "divide"},
                "Whether its output adds to the target's input, or to what divides the target's "
                "activity, which starts from that sheet's gain_constant.");
  strength.declare(schema, "strength",
                   combination == Combination::add ? Range::any() : Range::at_least(0),
                   "The projection's gain; negative for inhibition, or for an OFF centre.");
  declare_field(schema);
  declare_learning(schema);
}

void ProjectionParameters::declare_field(const Schema& schema) {
  schema.choose("field", field, {"disc", "square"}, "The outline of a unit's connection field.");
  radius.declare(schema, "radius", Range::at_least(0),
                 "The radius of a field, or half the side of a square one, rounded down to whole "
                 "source units.");
  schema.add("patch", patch, Range::above(0),
             "The side of the squares into which the target is cut, as into barrels. The units of "
             "each have one field, under its middle.");
  schema.choose(
      "shape", shape, {"random", "gaussian", "centre_surround", "flat"},
      "The first weights: a Gaussian times uniform noise; a Gaussian; a difference of two "
      "Gaussians; or all equal. Each Gaussian, and a flat field, sums to 1.");
  schema.add("sigma", sigma, Range::above(0),
             "The standard deviation of a field's Gaussian, or of its centre.");
  schema.applies_only(shape != Shape::flat, {"sigma"}, "shape", "to a shape that has a Gaussian");
  if (shape == Shape::centre_surround) {
    schema.add("surround_sigma", surround_sigma, Range::above(0),
               "The standard deviation of the surround's Gaussian.");
  }
  if (shape == Shape::flat) {
    schema.add("inner_radius", inner_radius, Range::at_least(0),
               "A flat field has no weight nearer to its middle than this, which makes a ring.");
  }
}

void ProjectionParameters::declare_learning(const Schema& schema) {
  const Kind<LearningRule> kind = choose_kind(
      schema, "rule", UserCode::Role::rule, rule_kinds(), shape == Shape::random ? "hebb" : "none",
      "How the weights learn. By default random ones do so by Hebb's rule, and the others do not.");
  const bool learns = kind.name != "none";
  if (!learns && shape != Shape::random) return;
  schema.applies_only_at_start("sigma");
  rate.declare(
      schema, "rate", Range::at_least(0),
      "The learning rate: w += rate / n x what the rule gives, with n connections per source.");
  schema.applies_only(learns, {"rate"}, "rule", R"(with a rule other than "none")");
  schema.choose("normalisation", normalisation, {"divisive", "subtractive", "none"},
                "How a unit's weights are brought back to the sum 1 after learning: by scaling "
                "their sizes, or by taking the same from each.");
  schema.add("group", group,
             "Projections to one sheet that name the same group are normalised together.");
  is_signed = shape == Shape::centre_surround;
  schema.add("signed", is_signed, "Whether a weight may be negative. If not, it stops at 0.");
  if (!is_signed && shape == Shape::centre_surround)
    schema.reject("signed", "true for a centre_surround field");
  schema.add("largest_weight", largest_weight, Range::above(0),
             "The size at which a weight stops growing.");
  schema.add("largest_radius", largest_radius, Range::at_least(0),
             "The radius of the fields in the state, if a later phase is to widen them. Fields can "
             "always shrink.");
  largest_radius = std::max({largest_radius, radius.from, radius.time_constant ? 0 : radius.to});
  schema.amend("largest_radius", {largest_radius});
  Context none;
  if (learns) rule = kind.declare(schema)(none);
}

bool ProjectionParameters::is_lateral() const {
  return std::ranges::count(from, to) == std::ssize(from);
}

std::vector<std::string> ProjectionParameters::source_names() const {
  if (delays.size() == 1) return from;
  std::vector<std::string> names;
  for (const std::string& sheet : from) {
    for (const Index delay : delays) names.push_back(fmt::format("{}, delay {}", sheet, delay));
  }
  return names;
}

FieldShape ProjectionParameters::field_shape(const SheetGeometry& source, double at_radius) const {
  return {source.whole_units(at_radius), field == Field::square, patch};
}

std::vector<float> ProjectionParameters::kernel(const FieldShape& extent, double density) const {
  const auto ring = [&](double squared) {
    return squared < square(inner_radius * density) - 1e-6 ? 0.0 : 1.0;
  };
  std::vector<double> values =
      shape == Shape::flat ? unit_sum_field(extent, ring) : gaussian_field(extent, sigma * density);
  if (shape == Shape::centre_surround) {
    std::ranges::transform(values, gaussian_field(extent, surround_sigma * density), values.begin(),
                           std::minus{});
  }
  return {values.begin(), values.end()};
}

}  // namespace cortimap

#include "models/probes/test_pattern.hpp"

#include <algorithm>

namespace cortimap {
namespace {

FeatureAxis read_axis(const Schema& vary, const std::string& name) {
  const PatternFeature& feature = PatternFeature::named(name);
  if (feature.period > 0) {
    Index count = 8;
    vary.add(name, count, Range::at_least(3).at_most(360), "");
    if (name == "direction" && count % 2 == 1) vary.reject(name, "an even number");
    return FeatureAxis::evenly(name, count);
  }
  FeatureAxis axis{&feature};
  vary.add(name, axis.values, "");
  if (axis.values.size() < 2) vary.reject(name, "a list of two values or more");
  return axis;
}

}  // namespace

void TestPattern::declare(const Schema& schema, Value::Entries features, std::string_view role,
                          std::string_view kind) {
  const std::vector<std::string> known = names_of(PatternFeature::all());
  Value vary{std::move(features)};
  key_ = schema.dotted("vary");
  schema.add(
      "vary", vary,
      fmt::format(
          "{}, from {}: a number of steps for an "
          "angle, or else a list of values, as {{ orientation = 8, frequency = [1, 2, 4] }}.",
          role, join(known, ", ")));
  for (const std::string& name : names_of(vary.entries())) {
    if (std::ranges::count(known, name) == 0)
      throw ConfigError(vary.where, "'{}' has no feature '{}'{}", schema.dotted("vary"), name,
                        suggestion(name, known));
    axes.push_back(read_axis(schema.section("vary").with_defaults(vary.entries()).apart(), name));
  }
  if (axes.empty()) schema.reject("vary", "a table with at least one feature");

  const auto varies = [&](const char* name) { return vary.find({name}) != nullptr; };
  const bool has_hue = varies("hue") || schema.section("pattern").given("hue") != nullptr;
  Value::Entries defaults{{"count", {Index{1}}},
                          {"position", {Value::List{{0.0}, {0.0}}}},
                          {"phase_degrees", {0.0}},
                          {"saturation", {has_hue ? 1.0 : 0.0}}};
  // A pattern turns with its direction.
  defaults.push_back(varies("direction")
                         ? Value::Entries::value_type{"speed", {test_speed}}
                         : Value::Entries::value_type{"orientation_degrees", {0.0}});
  const Schema table = schema.section("pattern").with_defaults(defaults);
  const std::size_t first_key = schema.declarations().size();
  pattern = choose_kind(table, "kind", pattern_kinds(), kind, "The pattern that is shown.")
                .declare(table);
  for (const Declaration& declared : std::span(schema.declarations()).subspan(first_key))
    keys_.push_back(declared.key.back());
}

bool TestPattern::has(const std::string& feature) const {
  std::string key = feature == "size" ? "aperture" : feature;
  if (feature == "x" || feature == "y") key = "position";
  return std::ranges::any_of(keys_, [&](const std::string& own) { return own.starts_with(key); });
}

std::unique_ptr<Pattern> TestPattern::build(Context& context) const {
  std::unique_ptr<Pattern> built = pattern(context);
  for (const FeatureAxis& axis : axes) {
    const std::string& name = axis.feature->name;
    if (!keys_.empty() && !has(name))
      throw ParameterError(key_, "has {}, which this kind of pattern lacks", name);
    if (built->surface().eyes() != 2 && (name == "eye" || name == "disparity"))
      throw ParameterError(key_, "has {}, which needs two eyes", name);
    if (name == "hue" && !has_colour(built->sheets()))
      throw ParameterError(key_, "has hue, which needs input sheets with a colour");
  }
  return built;
}

}  // namespace cortimap

#include "experiment/imaging/angles.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {
namespace {

using Angles = MapFiles::Angles;
using Kind = MapFiles::Kind;
using std::numbers::pi;

/// The value that stands for an orientation of 180 degrees, or a direction of 360.
double period_in(Angles angles, Kind kind) {
  if (kind == Kind::direction && angles <= Angles::degrees)
    return 2 * period_in(angles, Kind::orientation);
  return std::array{pi, 180.0, 2 * pi, 360.0, 1.0}.at(static_cast<std::size_t>(angles));
}

std::string range_of(const NamedMap& map) {
  return fmt::format("{}: its values run from {} to {}", map.name, rounded(map.low),
                     rounded(map.high));
}

/// Angles in another unit would give a plausible map of nonsense.
void require_possible(const NamedMap& map, Kind kind, Angles stated) {
  const double largest = std::max(-map.low, map.high) / period_in(stated, kind);
  const bool is_in_degrees = stated == Angles::degrees || stated == Angles::doubled_degrees;
  if (largest > 2.01 || (is_in_degrees && map.high > map.low && largest < 2.01 * pi / 180)) {
    throw Error("{}, which cannot be angles in {}; {}", range_of(map),
                MapFiles::angle_names()[static_cast<std::size_t>(stated)],
                is_in_degrees ? "are they radians?" : "are they degrees?");
  }
}

/// Only values that fill most of a period, and no more, show their own unit.
Angles angles_of(const NamedMap& map, Kind kind, std::vector<std::string>& assumptions) {
  const std::string units = lower_case(map.units);
  for (const Angles angles : {Angles::radians, Angles::degrees}) {
    const std::string& name = MapFiles::angle_names()[static_cast<std::size_t>(angles)];
    const double span = (map.high - map.low) / period_in(angles, kind);
    if (span > 1.001) continue;
    if (units.starts_with(name.substr(0, 3))) return angles;
    const bool fills = span > 0.7 && std::max(-map.low, map.high) < 1.001 * period_in(angles, kind);
    if (!units.starts_with("deg") && (fills || span == 0)) {
      assumptions.push_back(fmt::format("{}, and are taken as {}", range_of(map), name));
      return angles;
    }
  }
  throw Error(
      "{0}, which does not show their unit; give {1}{2}radians{2} or {2}degrees{2} for "
      "orientations, "
      "{2}doubled{2} or {2}doubled_degrees{2} for twice those, or {2}fraction{2} for 0 to 1",
      range_of(map), spelt("--angles ", "angles="), spelt("", "\""));
}

}  // namespace

Field field_of_angles(const NamedMap& map, Kind kind, std::optional<Angles> stated,
                      std::vector<std::string>& assumptions) {
  const std::vector<float>& values = map.real.values;
  Field field(values.size());
  if (map.is_complex()) {
    std::ranges::transform(values, map.imaginary, field.begin(),
                           [](double x, double y) { return std::complex(x, y); });
    return field;
  }
  const Angles angles = stated ? *stated : angles_of(map, kind, assumptions);
  if (stated) require_possible(map, kind, angles);
  const double to_phase = 2 * pi / period_in(angles, kind);
  std::ranges::transform(values, field.begin(), [&](double angle) {
    return std::complex(std::cos(to_phase * angle), std::sin(to_phase * angle));
  });
  return field;
}

}  // namespace cortimap

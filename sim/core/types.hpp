#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace cortimap {

using Index = std::ptrdiff_t;
using Step = std::int64_t;
using Seed = std::int64_t;

/// A value that is absent from the data.
inline constexpr float missing = std::numeric_limits<float>::quiet_NaN();
/// A measure that has no value.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// The steps from `begin` up to, but not including, `end`.
struct StepRange {
  Step begin = 0;
  Step end = 0;

  Step size() const { return end - begin; }
  bool contains(Step step) const { return begin <= step && step < end; }
  bool operator==(const StepRange&) const = default;
};

template <class Number>
constexpr Number square(Number x) {
  return x * x;
}

constexpr Index divide_up(Index count, Index divisor) { return (count + divisor - 1) / divisor; }

/// part / whole as a real; undefined for 0 / 0.
constexpr double share(Index part, Index whole) {
  return whole == 0 ? undefined : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace cortimap

#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "sim/config/range.hpp"
#include "sim/core/types.hpp"

namespace cortimap {

class Schema;

/// A value that changes as learning goes on. Step t of a span of T is at the fraction f = t / T,
/// and after the span the last value holds.
struct Schedule {
  enum class Decay {
    exponential,   ///< from (to / from)^f, or from exp(-t / time_constant)
    linear,        ///< from + (to - from) f
    inverse_time,  ///< from / (1 + (from / to - 1) f), or from / (1 + t / time_constant)
  };

  double from = 0;
  double to = 0;
  Decay decay = Decay::exponential;
  std::optional<double> time_constant{};  ///< in steps; replaces `to`
  StepRange span{};

  static Schedule constant(double value) { return {value, value}; }

  /// Reads a number, or a table of `from`, `to`, `decay` and `time_constant`.
  void declare(const Schema& schema, std::string_view name, const Range& range,
               std::string_view meaning);

  /// The same for a schedule that need not be given.
  static std::optional<Schedule> declare_optional(const Schema& schema, std::string_view name,
                                                  const Range& range, std::string_view meaning);

  bool is_constant() const { return from == to && !time_constant; }
  double at(Step step) const;
  /// The values at the steps from `first` on, however those are cut into blocks.
  void fill(Step first, std::span<float> values) const;
};

}  // namespace cortimap

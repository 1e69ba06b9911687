#pragma once

#include <vector>

#include "sim/core/matrix.hpp"

namespace cortimap {

enum class Scale { none, standard, range, unit_length };

/// Over the values that are not missing; all 0 for a column with none.
struct ColumnStatistics {
  std::vector<double> mean;
  std::vector<double> deviation;
  std::vector<double> lowest;
  std::vector<double> highest;

  explicit ColumnStatistics(const Matrix& samples);
};

/// scaled = (value - offset) / divisor, column by column. Empty, it changes nothing.
struct Scaling {
  std::vector<double> offsets;
  std::vector<double> divisors;
  /// The stimuli are instead scaled to length 1. That cannot be undone, and is not applied to
  /// weights.
  bool to_unit_length = false;

  /// Scales the samples in place.
  static Scaling fit_and_apply(Matrix& samples, Scale scale);

  bool is_identity() const { return offsets.empty(); }
  Matrix applied(Matrix values) const;
  Matrix undone(Matrix values) const;
};

/// Missing values are left out, and a vector of zeros stays as it is.
void scale_to_unit_length(std::span<float> vector);

}  // namespace cortimap

#include "sim/stimuli/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace cortimap {

ColumnStatistics::ColumnStatistics(const Matrix& samples)
    : mean(samples.columns), deviation(mean), lowest(mean), highest(mean) {
  std::vector<double> counts(samples.columns);
  const auto each_value = [&](const auto& use) {
    for (Index i = 0; i < samples.rows; ++i) {
      for (Index j = 0; j < samples.columns; ++j) {
        if (!std::isnan(samples(i, j))) use(j, static_cast<double>(samples(i, j)));
      }
    }
  };
  each_value([&](Index j, double x) {
    lowest[j] = counts[j] == 0 ? x : std::min(lowest[j], x);
    highest[j] = counts[j] == 0 ? x : std::max(highest[j], x);
    mean[j] += x;
    ++counts[j];
  });
  for (Index j = 0; j < samples.columns; ++j) mean[j] /= std::max(counts[j], 1.0);
  each_value([&](Index j, double x) { deviation[j] += square(x - mean[j]); });
  for (Index j = 0; j < samples.columns; ++j) {
    deviation[j] = std::sqrt(deviation[j] / std::max(counts[j], 1.0));
  }
}

Scaling Scaling::fit_and_apply(Matrix& samples, Scale scale) {
  if (scale == Scale::unit_length) {
    for (Index i = 0; i < samples.rows; ++i) scale_to_unit_length(samples.row(i));
  }
  if (scale == Scale::none || scale == Scale::unit_length)
    return {.to_unit_length = scale == Scale::unit_length};

  const ColumnStatistics columns(samples);
  const bool is_standard = scale == Scale::standard;
  Scaling scaling{is_standard ? columns.mean : columns.lowest, columns.deviation};
  for (Index j = 0; j < samples.columns; ++j) {
    const double range = columns.highest[j] - columns.lowest[j];
    if (!is_standard) scaling.divisors[j] = range;
    if (range == 0) scaling.divisors[j] = 1;
  }
  samples = scaling.applied(std::move(samples));
  return scaling;
}

Matrix Scaling::applied(Matrix values) const {
  for (Index i = 0; i < values.rows; ++i) {
    for (Index j = 0; j < std::ssize(offsets); ++j) {
      values(i, j) = static_cast<float>((values(i, j) - offsets[j]) / divisors[j]);
    }
  }
  return values;
}

Matrix Scaling::undone(Matrix values) const {
  for (Index i = 0; i < values.rows; ++i) {
    for (Index j = 0; j < std::ssize(offsets); ++j) {
      values(i, j) = static_cast<float>(values(i, j) * divisors[j] + offsets[j]);
    }
  }
  return values;
}

void scale_to_unit_length(std::span<float> vector) {
  double sum = 0;
  for (const double x : vector) sum += std::isnan(x) ? 0 : x * x;
  if (sum == 0) return;
  const double scale = 1 / std::sqrt(sum);
  for (float& x : vector) x = static_cast<float>(x * scale);
}

}  // namespace cortimap

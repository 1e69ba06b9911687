#include "sim/stimuli/scaling.hpp"

#include <algorithm>
#include <cmath>

namespace cortimap {

namespace {

/// With zeros beyond the edges and in place of missing neighbours.
void smooth(std::span<float> image, Index width) {
  for (const Index stride : {Index{1}, width}) {
    const std::vector<float> old(image.begin(), image.end());
    for (Index i = 0; i < std::ssize(image); ++i) {
      image[i] = old[i] / 2;
      for (const Index j : {i - stride, i + stride}) {
        const bool is_inside =
            j >= 0 && j < std::ssize(image) && (stride == width || j / width == i / width);
        if (is_inside && !std::isnan(old[j])) image[i] += old[j] / 4;
      }
    }
  }
}

void remove_mean(std::span<float> vector) {
  const auto mean = static_cast<float>(
      ColumnStatistics({1, std::vector(vector.begin(), vector.end())}).mean.front());
  for (float& x : vector) x -= mean;
}

}  // namespace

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

void Scaling::fit_and_apply(Matrix& samples, Scale scale,
                            const std::vector<double>& column_weights) {
  to_unit_length = scale == Scale::unit_length;
  const bool is_standard = scale == Scale::standard;
  if (is_standard || scale == Scale::range || !logarithmic.empty() || !column_weights.empty()) {
    offsets.assign(samples.columns, 0);
    divisors.assign(samples.columns, 1);
  }
  if (is_standard || scale == Scale::range) {
    ColumnStatistics columns(samples);
    for (const Index j : logarithmic) {
      Matrix logarithms(samples.rows, 1);
      for (Index i = 0; i < samples.rows; ++i) logarithms(i, 0) = std::log(samples(i, j));
      const ColumnStatistics own(logarithms);
      for (const auto field : {&ColumnStatistics::mean, &ColumnStatistics::deviation,
                               &ColumnStatistics::lowest, &ColumnStatistics::highest}) {
        (columns.*field)[j] = (own.*field).front();
      }
    }
    offsets = is_standard ? columns.mean : columns.lowest;
    for (Index j = 0; j < samples.columns; ++j) {
      const double range = columns.highest[j] - columns.lowest[j];
      if (range > 0) divisors[j] = is_standard ? columns.deviation[j] : range;
    }
  }
  for (std::size_t j = 0; j < column_weights.size(); ++j)
    divisors[j] /= column_weights[j] > 0 ? column_weights[j] : 1;
  samples = prepared(std::move(samples));
}

Matrix Scaling::applied(Matrix values) const {
  for (Index i = 0; i < values.rows && !is_identity(); ++i) {
    for (const Index j : logarithmic) values(i, j) = std::log(values(i, j));
    for (Index j = 0; j < values.columns; ++j)
      values(i, j) = static_cast<float>((values(i, j) - offsets[j]) / divisors[j]);
  }
  return values;
}

Matrix Scaling::undone(Matrix values) const {
  for (Index i = 0; i < values.rows && !is_identity(); ++i) {
    for (Index j = 0; j < values.columns; ++j)
      values(i, j) = static_cast<float>(values(i, j) * divisors[j] + offsets[j]);
    for (const Index j : logarithmic) values(i, j) = std::exp(values(i, j));
  }
  return values;
}

Matrix Scaling::prepared(Matrix stimuli) const {
  stimuli = applied(std::move(stimuli));
  for (Index i = 0; i < stimuli.rows; ++i) {
    if (smoothed_width > 0) smooth(stimuli.row(i), smoothed_width);
    if (removes_mean) remove_mean(stimuli.row(i));
    if (to_unit_length) scale_to_unit_length(stimuli.row(i));
  }
  return stimuli;
}

void fill_missing_with_means(Matrix& samples) {
  const std::vector<double> mean = ColumnStatistics(samples).mean;
  for (Index i = 0; i < std::ssize(samples.values); ++i) {
    if (std::isnan(samples.values[i]))
      samples.values[i] = static_cast<float>(mean[i % samples.columns]);
  }
}

void scale_to_unit_length(std::span<float> vector) {
  double sum = 0;
  for (const double x : vector) sum += std::isnan(x) ? 0 : x * x;
  if (sum == 0) return;
  const double scale = 1 / std::sqrt(sum);
  for (float& x : vector) x = static_cast<float>(x * scale);
}

}  // namespace cortimap

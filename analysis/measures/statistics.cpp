#include "analysis/measures/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

#include "sim/core/types.hpp"

namespace cortimap {
namespace {

bool has_undefined(std::span<const double> values) {
  return std::ranges::any_of(values, [](double value) { return std::isnan(value); });
}

double covariance(std::span<const double> a, std::span<const double> b) {
  if (a.size() < 2) return undefined;
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / static_cast<double>(a.size() - 1);
}

}  // namespace

std::vector<double> unmasked(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  if (values.empty() || has_undefined(values)) return undefined;
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double standard_deviation(std::span<const double> values) {
  return std::sqrt(covariance(values, values));
}

double margin_of_mean(std::span<const double> values) {
  if (values.size() < 2) return undefined;
  const auto count = static_cast<double>(values.size());
  return quantile(boost::math::students_t(count - 1), 0.975) * standard_deviation(values) /
         std::sqrt(count);
}

double pearson_correlation(std::span<const double> a, std::span<const double> b) {
  return covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
}

std::vector<double> ranks(std::span<const double> values) {
  std::vector<double> result(values.size(), undefined);
  if (has_undefined(values)) return result;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::ranges::transform(values, result.begin(), [&](double value) {
    const auto [first, after] = std::ranges::equal_range(sorted, value);
    return static_cast<double>((first - sorted.begin()) + (after - sorted.begin()) - 1) / 2;
  });
  return result;
}

double spearman_correlation(std::span<const double> a, std::span<const double> b) {
  return pearson_correlation(ranks(a), ranks(b));
}

double slope(std::span<const double> x, std::span<const double> y) {
  return covariance(x, y) / covariance(x, x);
}

}  // namespace cortimap

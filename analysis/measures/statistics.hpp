#pragma once

#include <span>
#include <vector>

/// Each is undefined (NaN) if any of the values is, or if there are too few.
namespace cortimap {

/// Without those that are undefined.
std::vector<double> unmasked(std::vector<double> values);

double mean(std::span<const double> values);
double median(std::vector<double> values);
/// Of a sample, with n - 1 below the line.
double standard_deviation(std::span<const double> values);
/// Half the width of the 95% confidence interval of the mean, by Student's t.
double margin_of_mean(std::span<const double> values);

double pearson_correlation(std::span<const double> a, std::span<const double> b);
/// From 0; equal values share the mean of their ranks.
std::vector<double> ranks(std::span<const double> values);
double spearman_correlation(std::span<const double> a, std::span<const double> b);
/// Of the least-squares line of y on x.
double slope(std::span<const double> x, std::span<const double> y);

}  // namespace cortimap

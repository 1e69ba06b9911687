#include "analysis/measures/imaging/trend.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/measures/spectrum.hpp"

namespace cortimap {
namespace {

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void subtract(const std::vector<std::vector<double>>& terms, Field& field) {
  for (const std::vector<double>& term : terms) {
    std::complex<double> amount;
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (term[i] != 0) amount += term[i] * field[i];
    }
    for (std::size_t i = 0; i < field.size(); ++i) field[i] -= amount * term[i];
  }
}

double root_mean_square(const Field& field) {
  double sum = 0;
  for (const auto z : field) sum += is_masked(z) ? 0 : std::norm(z);
  return std::sqrt(
      sum / static_cast<double>(std::ssize(field) - std::ranges::count_if(field, is_masked)));
}

}  // namespace

std::vector<std::vector<double>> trend_terms(const Field& field, const PixelGrid& grid) {
  std::vector<std::vector<double>> terms;
  for (const auto& [of_y, of_x] : {std::pair(0, 0), {0, 1}, {1, 0}, {0, 2}, {1, 1}, {2, 0}}) {
    const auto power = [](Index place, Index size, int degree) {
      const double x = share(place, size) - 0.5;
      return std::array{1.0, x, x * x}[degree];
    };
    std::vector<double> term(field.size());
    for (Index row = 0; row < grid.rows; ++row) {
      for (Index column = 0; column < grid.columns; ++column) {
        const Index pixel = row * grid.columns + column;
        if (!is_masked(field[pixel]))
          term[pixel] = power(row, grid.rows, of_y) * power(column, grid.columns, of_x);
      }
    }
    const double before = dot(term, term);
    for (const std::vector<double>& earlier : terms) {
      const double overlap = dot(term, earlier);
      for (std::size_t i = 0; i < term.size(); ++i) term[i] -= overlap * earlier[i];
    }
    // A mask that is a thin line has fewer independent terms.
    const double left = dot(term, term);
    if (left <= 1e-18 * before) continue;
    for (double& value : term) value /= std::sqrt(left);
    terms.push_back(std::move(term));
  }
  return terms;
}

double trend_share(Field field, const PixelGrid& grid) {
  subtract_mean(field);
  const double before = root_mean_square(field);
  subtract(trend_terms(field, grid), field);
  return 1 - square(root_mean_square(field) / before);
}

Field cleaned(Field field, const PixelGrid& grid) {
  const auto terms = trend_terms(field, grid);
  const double before = root_mean_square(field);
  subtract(terms, field);
  const double left = root_mean_square(field);
  // What is left of a mere trend is rounding, whose pattern may repeat.
  const double cap = left > 1e-6 * before ? 3 * left : 0;
  for (auto& z : field) {
    if (std::norm(z) > square(cap)) z *= cap / std::abs(z);
  }
  subtract(terms, field);
  return field;
}

}  // namespace cortimap

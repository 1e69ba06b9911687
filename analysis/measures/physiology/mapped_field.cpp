#include "analysis/measures/physiology/mapped_field.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "analysis/measures/least_squares.hpp"

namespace cortimap {
namespace {

/// x runs to the right and y upward, from the field's centre.
struct Pixel {
  double x;
  double y;
  double value;
};

float largest_size(std::span<const float> field) {
  const auto [low, high] = std::ranges::minmax(field);
  return std::max(high, -low);
}

/// The weights of cos and sin; x and y; the orientation; 1 / across and 1 / along; and 2 pi
/// frequency.
using GaborUnknowns = std::array<double, 8>;

double gabor_residual(const GaborUnknowns& unknowns, const Pixel& pixel, GaborUnknowns& slopes) {
  const auto [even, odd, x, y, angle, narrowness, shortness, k] = unknowns;
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const double u = (pixel.y - y) * cosine - (pixel.x - x) * sine;
  const double v = (pixel.x - x) * cosine + (pixel.y - y) * sine;
  const double envelope = std::exp(-(square(narrowness * u) + square(shortness * v)) / 2);
  const double by_even = envelope * std::cos(k * u);
  const double by_odd = envelope * std::sin(k * u);
  const double value = even * by_even + odd * by_odd;
  const double by_phase = odd * by_even - even * by_odd;
  const double by_u = k * by_phase - value * square(narrowness) * u;
  const double by_v = -value * square(shortness) * v;
  slopes = {by_even,
            by_odd,
            by_u * sine - by_v * cosine,
            -by_u * cosine - by_v * sine,
            by_v * u - by_u * v,
            -value * narrowness * u * u,
            -value * shortness * v * v,
            u * by_phase};
  return pixel.value - value;
}

/// From the wave that has the most power.
GaborUnknowns first_guess(const std::vector<Pixel>& pixels, double radius) {
  constexpr int angles = 12;
  GaborUnknowns guess{0, 0, 0, 0, 0, 1 / radius, 1 / radius, 0};
  double most = 0;
  for (int turn = 0; turn < angles; ++turn) {
    const double angle = std::numbers::pi * share(turn, angles);
    const std::complex<double> normal = std::polar(1.0, angle);
    for (int i = 1; i <= 12; ++i) {
      const double k = std::min(0.5 * i / radius, 3.0);
      std::complex<double> sum = 0;
      for (const auto& [x, y, value] : pixels)
        sum += value * std::polar(1.0, k * (y * normal.real() - x * normal.imag()));
      if (std::abs(sum) <= most) continue;
      most = std::abs(sum);
      guess = {sum.real() / most, sum.imag() / most, 0, 0, angle, 1 / radius, 1 / radius, k};
    }
  }
  return guess;
}

}  // namespace

FieldPlace::FieldPlace(std::span<const float> field, Index columns) {
  const float least = largest_size(field) / 4;
  if (std::isnan(least) || least <= 0) return;
  std::complex<double> sum = 0;
  double squares = 0;
  double total = 0;
  for (Index i = 0; i < std::ssize(field); ++i) {
    if (std::abs(field[i]) < least) continue;
    const auto weight = square<double>(field[i]);
    const Index down = i / columns;
    const std::complex place(static_cast<double>(i % columns), static_cast<double>(down));
    sum += weight * place;
    squares += weight * std::norm(place);
    total += weight;
  }
  column = sum.real() / total;
  row = sum.imag() / total;
  radius = std::sqrt(std::max(squares / total - std::norm(sum / total), 0.0));
}

GaborFit::GaborFit(std::span<const float> field, Index columns) {
  const FieldPlace place(field, columns);
  if (std::isnan(place.radius)) return;
  const double radius = std::max(place.radius, 1.0);
  const double largest = largest_size(field);
  std::vector<Pixel> pixels;
  for (Index i = 0; i < std::ssize(field); ++i) {
    const Index down = i / columns;
    const Pixel pixel{static_cast<double>(i % columns) - place.column,
                      place.row - static_cast<double>(down), field[i] / largest};
    if (std::hypot(pixel.x, pixel.y) < 4 * radius) pixels.push_back(pixel);
  }
  const auto [even, odd, x, y, angle, narrowness, shortness, k] = least_squares(
      first_guess(pixels, radius), std::ssize(pixels),
      [&](const GaborUnknowns& unknowns, Index i, GaborUnknowns& slopes) {
        return gabor_residual(unknowns, pixels[i], slopes);
      },
      1e-4);
  // Half a turn, like a negative frequency, is the same wave with its phase negated.
  const double half_turns = std::floor(angle / std::numbers::pi);
  const bool is_mirrored = (std::lround(half_turns) % 2 != 0) != (k < 0);
  column = place.column + x;
  row = place.row - y;
  orientation = angle - std::numbers::pi * half_turns;
  frequency = std::abs(k) / (2 * std::numbers::pi);
  phase = std::atan2(is_mirrored ? odd : -odd, even);
  across = 1 / std::abs(narrowness);
  along = 1 / std::abs(shortness);
  amplitude = largest * std::hypot(even, odd);

  double error = 0;
  double total = 0;
  for (Index i = 0; i < std::ssize(field); ++i) {
    const Index down = i / columns;
    error +=
        square(field[i] - (*this)(static_cast<double>(i % columns), static_cast<double>(down)));
    total += square<double>(field[i]);
  }
  explained = 1 - error / total;
}

double GaborFit::operator()(double at_column, double at_row) const {
  GaborUnknowns unused;
  return -gabor_residual({amplitude * std::cos(phase), -amplitude * std::sin(phase), 0, 0,
                          orientation, 1 / across, 1 / along, 2 * std::numbers::pi * frequency},
                         {at_column - column, row - at_row, 0}, unused);
}

}  // namespace cortimap

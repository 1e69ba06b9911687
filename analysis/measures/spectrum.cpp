#include "analysis/measures/spectrum.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numbers>
#include <numeric>

#include <unsupported/Eigen/FFT>

#include "sim/core/parallel.hpp"

namespace cortimap {
namespace {

/// The transform of lines of one length. Eigen's time grows with the length's prime factors, so
/// where one is large it becomes a convolution with a chirp, padded to a power of two (Bluestein).
class LineTransform {
 public:
  explicit LineTransform(Index length) : length_(length) {
    constexpr Index largest_quick_factor = 31;
    Index rest = length;
    for (Index factor = 2; factor <= largest_quick_factor; ++factor) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return;
    Field kernel(std::bit_ceil(static_cast<std::size_t>(2 * length)));
    for (Index i = 0; i < length; ++i) {
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * share(i * i % (2 * length), length)));
      kernel[i] = kernel[(kernel.size() - i) % kernel.size()] = std::conj(chirp_[i]);
    }
    fft_.fwd(kernel_spectrum_, kernel);
  }

  Field operator()(const std::complex<double>* line) {
    Field result(length_);
    if (chirp_.empty()) {
      fft_.fwd(result.data(), line, length_);
      return result;
    }
    Field padded(kernel_spectrum_.size());
    Field spectrum;
    for (Index i = 0; i < length_; ++i) padded[i] = line[i] * chirp_[i];
    fft_.fwd(spectrum, padded);
    for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] *= kernel_spectrum_[i];
    fft_.inv(padded, spectrum);
    for (Index i = 0; i < length_; ++i) result[i] = padded[i] * chirp_[i];
    return result;
  }

 private:
  Index length_;
  Eigen::FFT<double> fft_;
  Field chirp_;
  Field kernel_spectrum_;
};

/// Transforms each row, and writes it as a column with the frequency zero in its middle.
Field transform_and_turn(const Field& field, Index rows, Index columns) {
  if (columns == 1) return field;
  Field turned(field.size());
  const Index band = std::max<Index>(16, (Index{1} << 16U) / columns);
  parallel_for((rows + band - 1) / band, [&](Index task) {
    LineTransform transform(columns);
    for (Index row = task * band; row < std::min(rows, (task + 1) * band); ++row) {
      const auto* const first = &field[row * columns];
      if (std::all_of(first, first + columns, [](auto z) { return z == 0.0; })) continue;
      const Field line = transform(first);
      for (Index k = 0, place = columns / 2; k < columns; ++k, ++place)
        turned[(place < columns ? place : place - columns) * rows + row] = line[k];
    }
  });
  return turned;
}

/// What a filter keeps of each frequency, in cycles per pixel.
struct Filter {
  std::function<double(double)> gain;
  double highest;       ///< beyond which it keeps nothing
  double reach;         ///< in pixels
  double least_weight;  ///< of the unmasked pixels around one
};

/// On a torus.
Field filtered(const Field& field, Index rows, Index columns, const Filter& filter) {
  const Field centred = centred_transform(field, rows, columns);
  // The inverse transform is the conjugate of the transform of the conjugate.
  Field kept(field.size());
  for (Index row = 0; row < rows; ++row) {
    const Index down = row - rows / 2;
    if (std::abs(share(down, rows)) > filter.highest) continue;
    for (Index column = 0; column < columns; ++column) {
      const Index right = column - columns / 2;
      const double k = std::sqrt(square(share(down, rows)) + square(share(right, columns)));
      if (k > filter.highest) continue;
      kept[(down + rows) % rows * columns + (right + columns) % columns] =
          std::conj(centred[row * columns + column]) * filter.gain(k);
    }
  }
  const Field shifted = centred_transform(kept, rows, columns);
  for (Index row = 0; row < rows; ++row) {
    const auto from = shifted.begin() + (row + rows / 2) % rows * columns;
    std::rotate_copy(from, from + columns / 2, from + columns, kept.begin() + row * columns);
  }
  for (auto& value : kept) value = std::conj(value) / static_cast<double>(rows * columns);
  return kept;
}

Field filtered_within_mask(const Field& field, const PixelGrid& grid, const Filter& filter) {
  const PixelGrid wide = grid.periodic ? grid : with_margin(grid, filter.reach);
  Field weights(field.size());
  std::ranges::transform(field, weights.begin(), [](auto z) { return is_masked(z) ? 0.0 : 1.0; });
  weights = padded(weights, grid, wide);
  const Field values = filtered(padded(field, grid, wide), wide.rows, wide.columns, filter);
  if (std::ranges::count(weights, 0.0) > 0)
    weights = filtered(weights, wide.rows, wide.columns, filter);
  Field result = field;
  for (Index row = 0; row < grid.rows; ++row) {
    for (Index column = 0; column < grid.columns; ++column) {
      auto& value = result[row * grid.columns + column];
      const Index place = row * wide.columns + column;
      if (!is_masked(value))
        value = values[place] / std::max(weights[place].real(), filter.least_weight);
    }
  }
  return result;
}

}  // namespace

Field centred_transform(const Field& field, Index rows, Index columns) {
  const Index turned_rows = columns;
  const Index turned_columns = rows;
  return transform_and_turn(transform_and_turn(field, rows, columns), turned_rows, turned_columns);
}

Index quick_length(Index least) {
  for (Index length = least;; ++length) {
    Index rest = length;
    for (const Index factor : {2, 3, 5}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) return length;
  }
}

PixelGrid with_margin(const PixelGrid& grid, double margin) {
  const auto wider = [&](Index size) {
    return quick_length(size + std::min<Index>(size, std::lround(margin)));
  };
  return {wider(grid.rows), wider(grid.columns), true};
}

Field padded(const Field& field, const PixelGrid& grid, const PixelGrid& wide) {
  Field result(wide.pixels());
  for (Index row = 0; row < grid.rows; ++row) {
    const auto first = field.begin() + row * grid.columns;
    std::replace_copy_if(first, first + grid.columns, result.begin() + row * wide.columns,
                         is_masked, 0.0);
  }
  return result;
}

Field low_pass(const Field& field, const PixelGrid& grid, double cutoff) {
  constexpr double softness = 0.05;
  constexpr double least_weight = 0.25;  // the filter rings, so its weights can sum to nothing
  const auto fermi = [=](double k) { return 1 / (1 + std::exp((k / cutoff - 1) / softness)); };
  return filtered_within_mask(field, grid, {fermi, 2 * cutoff, 4 / cutoff, least_weight});
}

Field blurred(const Field& field, const PixelGrid& grid, double sigma) {
  const auto gaussian = [=](double k) {
    return std::exp(-2 * square(std::numbers::pi * sigma * k));
  };
  return filtered_within_mask(field, grid, {gaussian, 1 / sigma, 4 * sigma, 1e-9});
}

std::vector<double> fourier_power(Field field, Index rows, Index columns) {
  std::ranges::replace_if(field, is_masked, 0.0);
  std::vector<double> power(field.size());
  std::ranges::transform(centred_transform(field, rows, columns), power.begin(),
                         [](std::complex<double> value) { return std::norm(value); });
  return power;
}

void subtract_mean(Field& field) {
  // Measured from one of its values, a uniform field leaves no rounding errors to pass for a
  // signal.
  const auto first = std::ranges::find_if_not(field, is_masked);
  const std::complex<double> origin = first == field.end() ? 0 : *first;
  std::complex<double> sum;
  double count = 0;
  for (auto& value : field) {
    if (is_masked(value)) continue;
    sum += value -= origin;
    ++count;
  }
  for (auto& value : field) value -= sum / count;
}

std::vector<double> power_spectrum(Field field, Index rows, Index columns) {
  subtract_mean(field);
  std::vector<double> power = fourier_power(std::move(field), rows, columns);
  if (const double total = std::reduce(power.begin(), power.end()); total > 0) {
    for (double& value : power) value /= total;
  }
  return power;
}

Array power_array(std::string name, const std::vector<double>& power, Index rows, Index columns) {
  const auto frequencies = [](const char* axis, Index size) {
    std::vector<std::string> labels(size);
    for (Index i = 0; i < size; ++i) labels[i] = std::to_string(i - size / 2);
    return Dimension::labelled(axis, std::move(labels));
  };
  return {std::move(name),
          {frequencies("k_row", rows), frequencies("k_column", columns)},
          std::vector<float>(power.begin(), power.end()),
          "share of the power"};
}

std::vector<double> autocorrelation(const std::vector<double>& power, Index rows, Index columns) {
  Field uncentred(power.size());
  for (Index i = 0; i < rows * columns; ++i) {
    uncentred[i] =
        power[(i / columns + rows / 2) % rows * columns + (i % columns + columns / 2) % columns];
  }
  std::vector<double> correlation(power.size());
  std::ranges::transform(centred_transform(uncentred, rows, columns), correlation.begin(),
                         [](std::complex<double> value) { return value.real(); });
  return correlation;
}

}  // namespace cortimap

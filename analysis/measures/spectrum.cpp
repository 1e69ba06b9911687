#include "analysis/measures/spectrum.hpp"

#include <numeric>

#include <unsupported/Eigen/FFT>

namespace cortimap {
namespace {

using Field = std::vector<std::complex<double>>;

/// Transforms each row, and writes it as a column.
Field transform_and_turn(const Field& field, Index rows, Index columns) {
  if (columns == 1) return field;
  Eigen::FFT<double> fft;
  Field turned(field.size());
  Field line(columns);
  for (Index row = 0; row < rows; ++row) {
    fft.fwd(line.data(), &field[row * columns], columns);
    for (Index column = 0; column < columns; ++column) turned[column * rows + row] = line[column];
  }
  return turned;
}

}  // namespace

std::vector<double> power_spectrum(Field field, Index rows, Index columns) {
  const auto mean = std::reduce(field.begin(), field.end()) / static_cast<double>(field.size());
  for (auto& value : field) value -= mean;
  const Index turned_rows = columns;
  const Index turned_columns = rows;
  field = transform_and_turn(transform_and_turn(field, rows, columns), turned_rows, turned_columns);

  double total = 0;
  for (const auto& value : field) total += std::norm(value);
  std::vector<double> power(field.size());
  for (Index i = 0; i < rows * columns && total > 0; ++i) {
    const Index row = (i / columns + rows / 2) % rows;
    const Index column = (i % columns + columns / 2) % columns;
    power[row * columns + column] = std::norm(field[i]) / total;
  }
  return power;
}

Array power_array(std::string name, Field field, Index rows, Index columns) {
  const auto frequencies = [](const char* axis, Index size) {
    std::vector<std::string> labels(size);
    for (Index i = 0; i < size; ++i) labels[i] = std::to_string(i - size / 2);
    return Dimension::labelled(axis, std::move(labels));
  };
  const std::vector<double> power = power_spectrum(std::move(field), rows, columns);
  return {std::move(name),
          {frequencies("k_row", rows), frequencies("k_column", columns)},
          std::vector<float>(power.begin(), power.end()),
          "share of the power"};
}

}  // namespace cortimap

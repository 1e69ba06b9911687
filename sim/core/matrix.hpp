#pragma once

#include <span>
#include <utility>
#include <vector>

#include "sim/core/types.hpp"

namespace cortimap {

/// Vectors of one length, stored row after row: stimuli, or the weights of units.
/// Code that needs linear algebra maps `values` with Eigen, which thus stays out of headers.
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<float> values;

  Matrix() = default;
  Matrix(Index row_count, Index column_count)
      : rows(row_count), columns(column_count), values(row_count * column_count) {}
  Matrix(Index column_count, std::vector<float> row_after_row)
      : rows(std::ssize(row_after_row) / column_count),
        columns(column_count),
        values(std::move(row_after_row)) {}

  std::span<float> row(Index i) { return std::span(values).subspan(i * columns, columns); }
  std::span<const float> row(Index i) const {
    return std::span(values).subspan(i * columns, columns);
  }
  float& operator()(Index i, Index j) { return values[i * columns + j]; }
  float operator()(Index i, Index j) const { return values[i * columns + j]; }
  bool operator==(const Matrix&) const = default;

  /// Keeps the storage, so that a block of stimuli is allocated once.
  void resize(Index row_count, Index column_count) {
    rows = row_count;
    columns = column_count;
    values.resize(rows * columns);
  }

  Matrix rows_from(Index first, Index count) const {
    const auto begin = values.begin() + first * columns;
    return {columns, std::vector(begin, begin + count * columns)};
  }

  std::vector<double> column(Index j) const {
    std::vector<double> result(rows);
    for (Index i = 0; i < rows; ++i) result[i] = (*this)(i, j);
    return result;
  }
};

}  // namespace cortimap

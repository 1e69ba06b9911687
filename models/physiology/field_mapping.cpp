#include "models/physiology/field_mapping.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/memory.hpp"
#include "sim/core/parallel.hpp"

namespace cortimap {
namespace {

Index wrapped_index(Index index, Index size) { return (index % size + size) % size; }

}  // namespace

void FieldMapping::Parameters::declare(const Schema& schema) {
  schema.choose("method", method, {"sparse", "noise"},
                "Single spots, so far apart that a unit sees one at a time; or reverse correlation "
                "with white noise.");
  schema.add("cell", cell, Range::at_least(1).at_most(4096),
             "The side of a spot, or of a cell of the noise, in receptors.");
  schema.add("contrast", contrast, Range::above(0).at_most(1),
             "At 1 the cells are white and black, on a ground of 0.5.");
  schema.add("pictures", pictures, Range::at_least(1).at_most(1e7),
             "How many pictures of noise are shown, each with its negative.");
  schema.applies_only(method == Method::noise, {"pictures"}, "method", R"(with method = "noise")");
}

FieldMapping::FieldMapping(const Parameters& parameters, const Model& model,
                           const ProbedSheet& probed)
    : parameters_(parameters),
      model_(&model),
      probed_(&probed),
      space_(&model.input_space()),
      corners_(probed.window.units()) {
  if (!space_->is_picture_surface())
    throw Error(
        "a receptive field is mapped with pictures of one size, but this model takes {} numbers",
        space_->shape_text());
  cells_ = {1, divide_up(space_->rows(), parameters.cell),
            divide_up(space_->columns(), parameters.cell)};
  const std::optional<SheetGeometry>& sheet = probed.sheet.geometry;
  const auto across = 2 * static_cast<Index>(std::ceil(probed.sheet.reach / cell_length())) + 1;
  for (const int axis : {row_axis, column_axis}) {
    size_[axis] = sheet && !space_->wraps ? std::min(across, cells_[axis]) : cells_[axis];
    if (!sheet || (size_[axis] == cells_[axis] && !space_->wraps)) continue;
    const double middle =
        share(axis == row_axis ? space_->rows() : space_->columns(), 2 * parameters.cell);
    for (Index unit = 0; unit < probed.window.units(); ++unit) {
      const double position =
          sheet->position(axis, probed.margin(axis) + probed.window.indices(unit)[axis]);
      corners_[unit][axis] =
          static_cast<Index>(std::floor(middle + position / cell_length())) - size_[axis] / 2;
    }
  }
}

double FieldMapping::coordinate(int axis, Index unit, double place) const {
  const double half_side =
      share(axis == row_axis ? space_->rows() : space_->columns(), 2) / space_->density;
  const double along =
      (static_cast<double>(corners_[unit][axis]) + place + 0.5) * cell_length() - half_side;
  return axis == row_axis ? -along : along;
}

Matrix FieldMapping::signs_of(Index picture, Seed seed) const {
  Matrix signs(cells_[row_axis], cells_[column_axis]);
  if (parameters_.method == Parameters::Method::noise) {
    RandomStream random(seed, Purpose::probe, picture);
    for (float& sign : signs.values) sign = random.chance(0.5) ? 1 : -1;
    return signs;
  }
  for (Index row = picture / size_[column_axis]; row < signs.rows; row += size_[row_axis]) {
    for (Index column = picture % size_[column_axis]; column < signs.columns;
         column += size_[column_axis])
      signs(row, column) = 1;
  }
  return signs;
}

void FieldMapping::paint(const Matrix& signs, float sign, std::span<float> stimulus) const {
  const float step = sign * static_cast<float>(parameters_.contrast) / 2;
  auto pixel = stimulus.begin();
  for (Index row = 0; pixel != stimulus.end(); row = (row + 1) % space_->rows()) {
    const std::span<const float> cells = signs.row(row / parameters_.cell);
    for (Index column = 0; column < space_->columns(); ++column)
      *pixel++ = 0.5F + step * cells[column / parameters_.cell];
  }
}

void FieldMapping::add_picture(Index picture, const Matrix& signs, Index unit, float response,
                               std::span<float> field) const {
  const auto [layer, top, left] = corners_[unit];
  const Index width = size_[column_axis];
  if (parameters_.method == Parameters::Method::sparse) {
    field[wrapped_index(picture / width - top, size_[row_axis]) * width +
          wrapped_index(picture % width - left, width)] = response;
    return;
  }
  const float weight = response / static_cast<float>(parameters_.pictures);
  for (Index row = 0; row < size_[row_axis]; ++row) {
    if (!space_->wraps && (top + row < 0 || top + row >= signs.rows)) continue;
    const std::span<const float> cells = signs.row(wrapped_index(top + row, signs.rows));
    // On a surface that wraps, a field lies over up to three copies of the picture.
    for (Index copy = space_->wraps ? -1 : 0; copy <= (space_->wraps ? 1 : 0); ++copy) {
      const Index shift = left - copy * signs.columns;
      const Index end = std::min(width, signs.columns - shift);
#pragma omp simd
      for (Index column = std::max<Index>(0, -shift); column < end; ++column)
        field[row * width + column] += weight * cells[column + shift];
    }
  }
}

Matrix FieldMapping::fields(Seed seed) const {
  constexpr Index batch = 64;
  const Index cells = size_[row_axis] * size_[column_axis];
  const Index units = probed_->window.units();
  require_memory(sizeof(float) * static_cast<double>(units) * static_cast<double>(cells),
                 "the receptive fields");
  Matrix all(units, cells);
  const Index pictures =
      parameters_.method == Parameters::Method::sparse ? cells : parameters_.pictures;
  for (Index first = 0; first < pictures; first += batch) {
    std::vector<Matrix> signs(std::min(batch, pictures - first));
    Matrix stimuli(2 * std::ssize(signs), space_->features.size);
    parallel_for(std::ssize(signs), [&](Index i) {
      signs[i] = signs_of(first + i, seed);
      paint(signs[i], 1, stimuli.row(2 * i));
      paint(signs[i], -1, stimuli.row(2 * i + 1));
    });
    const Matrix responses = model_->respond(stimuli, probed_->request);
    parallel_for(units, [&](Index unit) {
      const Index own = probed_->unit_of_sheet(unit);
      for (Index i = 0; i < std::ssize(signs); ++i)
        add_picture(first + i, signs[i], unit, responses(2 * i, own) - responses(2 * i + 1, own),
                    all.row(unit));
    });
  }
  for (Index unit = 0; unit < units; ++unit) {
    if (probed_->is_outside(unit)) std::ranges::fill(all.row(unit), missing);
  }
  return all;
}

}  // namespace cortimap

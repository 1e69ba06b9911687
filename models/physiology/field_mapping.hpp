#pragma once

#include "models/probes/pattern_sweep.hpp"

namespace cortimap {

/// Maps every unit's receptive field with bright and dark cells on a grey ground. Each picture is
/// shown with its negative, and the difference of the two responses counts.
class FieldMapping {
 public:
  struct Parameters {
    enum class Method { sparse, noise } method = Method::sparse;
    Index cell = 1;
    double contrast = 1;
    Index pictures = 2000;

    void declare(const Schema& schema);
  };

  /// Throws unless the model sees pictures.
  FieldMapping(const Parameters& parameters, const Model& model, const ProbedSheet& probed);

  /// The cells of a field. It is the whole picture, or in a network as much as can reach a unit.
  Index size(int axis) const { return size_[axis]; }
  /// The side of a cell, in units of length.
  double cell_length() const { return static_cast<double>(parameters_.cell) / space_->density; }
  /// A place in a unit's field, as x for the column axis or as y for the row axis.
  double coordinate(int axis, Index unit, double place) const;

  /// unit x cell: the response to a bright cell, less that to a dark one.
  Matrix fields(Seed seed) const;

 private:
  /// cell x 1, 0 or -1.
  Matrix signs_of(Index picture, Seed seed) const;
  void paint(const Matrix& signs, float sign, std::span<float> stimulus) const;
  void add_picture(Index picture, const Matrix& signs, Index unit, float response,
                   std::span<float> field) const;

  Parameters parameters_;
  const Model* model_;
  const ProbedSheet* probed_;
  const InputSpace* space_;
  PerAxis<Index> cells_{};  ///< of the picture
  PerAxis<Index> size_{};
  std::vector<PerAxis<Index>>
      corners_;  ///< of each unit's field, perhaps beyond the picture's edge
};

}  // namespace cortimap

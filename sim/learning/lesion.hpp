#pragma once

#include <optional>
#include <vector>

#include "sim/config/schema.hpp"
#include "sim/lattice/lattice.hpp"
#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// The [lesion] table. A phase that sets it makes a lesion part-way through a run.
struct Lesion {
  // Each is a region, or a list of them.
  Value sheet;
  Value receptors;

  /// Those of one of the two, less any empty table.
  static std::vector<Value> regions_in(const Value& given);

  void declare(const Schema& schema);
  void declare_receptors(const Schema& schema);

  /// With a density, the lattice is a sheet that has coordinates.
  std::vector<Index> silenced_units(const Lattice& lattice,
                                    std::optional<double> density = {}) const;
  /// None where the stimuli are points.
  std::vector<Index> silent_receptors(const InputSpace& space) const;
};

/// Silences part of the receptor surface. Receptors there give no activity. Where a stimulus is
/// instead a point, one that falls there is not felt at all.
class ReceptorLesion {
 public:
  ReceptorLesion(const Lesion& lesion, const Stimulus& stimulus);

  void apply(Matrix& stimuli) const;

 private:
  struct Interval {
    Index feature;
    float low;
    float high;
  };

  static std::vector<Interval> box_of(const Value& region, const Stimulus& stimulus);

  std::vector<Index> silent_receptors_;
  std::vector<std::vector<Interval>> numb_boxes_;
};

}  // namespace cortimap

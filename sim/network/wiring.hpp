#pragma once

#include <string>
#include <vector>

#include "sim/network/projection_parameters.hpp"
#include "sim/network/sheet_parameters.hpp"

namespace cortimap {

/// The sheets and projections of a network, as a config gives them.
struct Wiring {
  /// What a sheet's response from rest depends on.
  struct Recall {
    Index frames = 1;
    /// For each sheet, how many steps before the last it is first needed; -1 if it never is.
    std::vector<Index> leads;
  };

  bool periodic = false;
  std::vector<SheetParameters> sheets;
  std::vector<ProjectionParameters> projections;

  void declare(const Schema& schema);

  /// With its outlines read, the input sheets first, the sheets of a loop together, and each after
  /// those that drive it. Throws, with the names, if it is miswired or would not fit in memory.
  Wiring checked(Context& context) const;

  Index sheet_index(const std::string& name, const std::string& key = "") const;
  SheetGeometry geometry(Index sheet) const;
  SheetGeometry source_geometry(const ProjectionParameters& projection) const;
  /// Whether no other sheet drives it, so that it shows the stimulus.
  bool is_input(Index sheet) const;
  Index input_count() const;
  /// [a][b]: whether projections with no delay lead from a to b and back, so that the two settle
  /// together. A sheet that settles at all does so with itself.
  std::vector<std::vector<bool>> loops() const;
  /// For how many steps a sheet's activity must be kept.
  Index memory_of(Index sheet) const;

  // Of a wiring that has been checked.
  InputSpace input_space() const;
  /// The fields as the state holds them.
  FieldShape stored_field(const ProjectionParameters& projection) const;
  /// The projections that have weights of their own, in the sets that are normalised together.
  std::vector<std::vector<Index>> groups() const;
  Recall recall(Index sheet) const;
  /// How far from a unit, along an axis, the receptors lie that drive it.
  double reach_of(Index sheet) const;
  /// Whether the same sheets are joined in the same way, and keep the same arrays.
  bool has_same_state_as(const Wiring& other) const;
};

}  // namespace cortimap

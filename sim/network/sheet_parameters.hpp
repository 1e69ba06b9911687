#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/lattice/sheet_geometry.hpp"
#include "sim/learning/schedule.hpp"
#include "sim/network/response_function.hpp"
#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// Which of a sheet's units exist. Each of these that is given narrows it.
struct Outline {
  std::optional<std::vector<std::vector<double>>> polygon;
  std::optional<double> radius;
  std::optional<Path> mask;

  void declare(const Schema& schema);
  /// Throws if that is all of them. `table` is the sheet's key.
  std::vector<Index> units_outside(const SheetGeometry& sheet, const std::string& table,
                                   Context& context) const;
};

/// A [sheet.NAME] table. Lengths are in the coordinates that all sheets share.
struct SheetParameters {
  /// What the projections make of a sheet, which decides the keys that it has.
  struct Role {
    bool is_input = false;
    InputSheet::Eye eye = InputSheet::Eye::left;  ///< unless the config says
    bool is_divided = false;
  };

  std::string name;
  double side = 1;
  std::optional<double> height;
  double density = 24;
  std::optional<double> side_mm;
  Outline outline;
  std::vector<Index> outside;  ///< the units beyond that outline, once it has been read

  InputSheet::Eye eye = InputSheet::Eye::left;
  InputSheet::Colour colour = InputSheet::Colour::grey;

  std::shared_ptr<const ResponseFunction> response;
  Schedule threshold = Schedule::constant(0);
  Index settling_steps = 16;
  double time_constant = 1;
  bool resets = true;

  bool gain_control = false;
  double gain_strength = 0.6;
  double gain_constant = 0.11;
  double gain_radius = 0.21;
  double gain_sigma = 0.125;

  bool homeostasis = false;
  double target_activity = 0.024;
  double homeostasis_rate = 0.01;
  double smoothing = 0.991;

  void declare(const Schema& schema, const Role& role);

 private:
  void declare_gain_control(const Schema& schema, const Role& role);
  void declare_homeostasis(const Schema& schema);
};

}  // namespace cortimap

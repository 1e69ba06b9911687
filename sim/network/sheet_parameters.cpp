#include "sim/network/sheet_parameters.hpp"

#include "sim/data/input_files.hpp"

namespace cortimap {

void SheetParameters::declare(const Schema& schema, const Role& role) {
  schema.add("side", side, Range::above(0),
             "The sheet's width, and by default its height. All sheets are centred on the origin.");
  schema.add("height", height, Range::above(0), "The height of a sheet that is not square.");
  schema.add("density", density, Range::above(0), "Units per unit of length.");
  schema.add("side_mm", side_mm, Range::above(0),
             "The sheet's width in millimetres, with which its map is also measured in those.");
  outline.declare(schema);
  if (role.is_input) {
    eye = role.eye;
    schema.choose("eye", eye, {"left", "right"},
                  "For an input sheet: the eye whose picture it sees. Of exactly two, the second "
                  "is by default the right.");
    schema.choose("colour", colour, {"grey", "red", "green", "blue"},
                  "For an input sheet: the colour channel of the picture that it sees.");
  }
  threshold.declare(schema, "threshold", Range::any(),
                    "What is subtracted from a unit's input before it responds. With homeostasis, "
                    "the first threshold.");
  schema.add("settling_steps", settling_steps, Range::at_least(1).at_most(1000),
             "The rounds in which all units update together for each stimulus, in a sheet that "
             "feeds back to itself with no delay.");
  schema.add("time_constant", time_constant, Range::at_least(1).at_most(1e4),
             "In each round, activity goes 1 / time_constant of the way to its new value. A sheet "
             "that does not settle has one round for each step.");
  resets = time_constant == 1;
  schema.add("resets", resets,
             "Whether activity starts from 0 at each step, and not from where it was. By default "
             "it does, unless time_constant is above 1.");
  declare_gain_control(schema, role);
  declare_homeostasis(schema);
  Context none;
  response = choose_kind(schema, "response", UserCode::Role::response, response_kinds(), "rectify",
                         "Activity, as a function of the input less the threshold.")
                 .declare(schema)(none);
}

void SheetParameters::declare_gain_control(const Schema& schema, const Role& role) {
  schema.add("gain_control", gain_control,
             "Divide activity p by constant + strength x the local mean of p / constant.");
  schema.add("gain_strength", gain_strength, Range::at_least(0),
             "For gain control: how strongly the local mean divides the activity.");
  schema.add(
      "gain_constant", gain_constant, Range::above(0),
      "For gain control and dividing projections: what divides the activity where they give 0.");
  schema.add("gain_radius", gain_radius, Range::at_least(0),
             "For gain control: the radius of the pool that the local mean is taken over.");
  schema.add("gain_sigma", gain_sigma, Range::above(0),
             "For gain control: the standard deviation of the pool's Gaussian.");
  schema.applies_only(gain_control, {"gain_strength", "gain_radius", "gain_sigma"}, "gain_control",
                      "with gain_control = true");
  schema.applies_only(gain_control || role.is_divided, {"gain_constant"}, "gain_control",
                      "with gain_control = true, or a projection that divides");
}

void SheetParameters::declare_homeostasis(const Schema& schema) {
  schema.add("homeostasis", homeostasis,
             "Move each threshold by rate x (the unit's average activity - target).");
  schema.add("target_activity", target_activity, Range::at_least(0),
             "For homeostasis: the average activity that each unit aims at, and starts with.");
  schema.add("homeostasis_rate", homeostasis_rate, Range::at_least(0),
             "For homeostasis: how fast the thresholds move.");
  schema.add("smoothing", smoothing, Range::zero_to_one(),
             "The share of its old value that a unit's average activity keeps at each step.");
  schema.applies_only(homeostasis, {"target_activity", "homeostasis_rate"}, "homeostasis",
                      "with homeostasis = true");
  if (!homeostasis) return;
  schema.applies_only_at_start("threshold");
  if (!threshold.is_constant()) schema.reject("threshold", "a number where homeostasis moves it");
}

}  // namespace cortimap

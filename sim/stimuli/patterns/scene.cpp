#include "sim/stimuli/patterns/scene.hpp"

namespace cortimap {

void Scene::declare(const Schema& schema) {
  schema.add("contrast", contrast, Range::at_least(0), "The pattern's contrast, where 1 is 100%.");
  schema.add(
      "aperture", aperture, Range::at_least(0),
      "The radius of a round window, at the pattern's position or else in the middle, outside "
      "which there is only the ground.");
  schema.add("noise", noise, Range::at_least(0),
             "Uniform noise from 0 to this is added to each pixel.");
  schema.add("gaussian_noise", gaussian_noise, Range::at_least(0),
             "Gaussian noise with this standard deviation is added to each pixel.");
  schema.add("speed", speed, Range::at_least(0).at_most(1e6),
             "How far the pattern moves at each step.");
  if (!is_film) {
    schema.add("lingers", lingers,
               "A pattern whose speed is 0 stands still for its frames. Otherwise each step has a "
               "new one.");
    schema.add("frames", frames, Range::at_least(1), "How many steps a moving pattern lasts.");
    schema.applies_only(changes_in_time(), {"frames"}, "speed",
                        "with a speed above 0, or with 'lingers'");
  }
  schema.add("direction_degrees", direction_degrees,
             "A fixed direction of motion, anticlockwise from rightward.");
  schema.choose("motion", motion, {"across", "any"},
                "Whether each item moves at right angles to its orientation, or in a direction "
                "that has nothing to do with it.");
  schema.add("hue", hue,
             "For input sheets with a colour: a fixed hue, in degrees from red at 0 through green "
             "at 120 and blue at 240. Without it, each item has its own.");
  schema.add("saturation", saturation, Range::zero_to_one(),
             "For input sheets with a colour: how strongly the hue tints the pattern.");
  schema.add("eye_correlation", eye_correlation, Range::zero_to_one(),
             "With two eyes, the chance that they see the same item, and not each its own.");
  schema.add("eye_mixing", eye_mixing, Range::zero_to_one(),
             "With two eyes, the share h of the other eye's picture that each sees. At 0.5 they "
             "are identical.");
  schema.add("eye_activity", eye_activity, Range::at_least(0).at_most(1000),
             "[left, right]: what each eye's activity is multiplied by. Below 1 deprives an eye.");
  if (eye_activity.size() != 2) schema.reject("eye_activity", "[left, right]");
  schema.add("disparity", disparity, Range::at_least(-1e6).at_most(1e6),
             "How far to the right the right eye sees the pattern, compared with the left eye.");
  schema.add("disparity_spread", disparity_spread, Range::at_least(0).at_most(1e6),
             "Each item's disparity is drawn evenly from within this of `disparity`.");
  schema.add("eye_imbalance", eye_imbalance, Range::zero_to_one(),
             "Each item is u times as bright in the left eye and 2 - u times in the right, with u "
             "drawn evenly from within this of 1.");
}

void Scene::declare_items(const Schema& schema) {
  count = 4;
  schema.add("count", count, Range::at_least(0).at_most(1e4),
             "How many items there are; where they overlap, the brightest shows.");
  declare_place(schema);
}

void Scene::declare_place(const Schema& schema) {
  schema.add("spread", spread, Range::at_least(0),
             "The items' centres lie within this of the origin, along each axis.");
  schema.add("position", position, "A fixed [x, y] for every item's centre.");
  if (position && position->size() != 2) schema.reject("position", "[x, y]");
  schema.applies_only(!position, {"spread"}, "position", "without a position");
}

void Scene::declare_orientation(const Schema& schema) {
  schema.add("orientation_degrees", orientation_degrees,
             "A fixed orientation, anticlockwise from horizontal; at 0 an image is upright. "
             "Without it, each is turned at random.");
  schema.add("orientation_share", orientation_share, Range::zero_to_one(),
             "The share of the items that have the fixed orientation.");
  schema.applies_only(orientation_degrees.has_value(), {"orientation_share"}, "orientation_degrees",
                      "with orientation_degrees");
}

void Scene::declare_wave(const Schema& schema) {
  schema.add("frequency", frequency, Range::at_least(0),
             "The grating's cycles per unit of length.");
  schema.add("phase_degrees", phase_degrees, "A fixed phase for the grating.");
}

void Scene::limit_to_eyes(const Schema& schema, Index eyes, const std::string& prefix,
                          std::string_view cause) {
  for (const char* name : {"eye_correlation", "eye_mixing", "eye_activity", "disparity",
                           "disparity_spread", "eye_imbalance"})
    schema.applies_only(eyes > 1, {prefix + name}, cause, "with two eyes");
}

Value::Entries Scene::defaults_for(const InputSpace& retina) {
  return {{"spread",
           {static_cast<double>(std::max(retina.rows(), retina.columns())) / 2 / retina.density}}};
}

}  // namespace cortimap

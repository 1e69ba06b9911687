#pragma once

#include <optional>
#include <vector>

#include "sim/config/schema.hpp"
#include "sim/stimuli/stimulus.hpp"

namespace cortimap {

/// How a pattern is shown: the keys that the kinds of pattern share, and that a probe can vary.
/// Lengths are in sheet coordinates: the origin in the middle, x to the right and y upward. Angles
/// are anticlockwise from x. Whatever is not given is drawn at random.
struct Scene {
  double contrast = 1;
  double noise = 0;
  double gaussian_noise = 0;
  double speed = 0;
  Index frames = 8;
  enum class Motion { across, any } motion = Motion::across;
  std::optional<double> direction_degrees;
  bool lingers = false;  ///< a still pattern lasts for its frames too
  /// The pattern changes from step to step by itself, and says how many `frames` it lasts.
  bool is_film = false;

  std::optional<double> hue;
  double saturation = 1;

  double eye_correlation = 1;
  double eye_mixing = 0;
  std::vector<double> eye_activity{1, 1};
  double disparity = 0;
  double disparity_spread = 0;
  double eye_imbalance = 0;

  Index count = 1;
  double spread = 1;
  /// Of an item; or on a surface that wraps round, the point opposite the seam of a pattern that
  /// fills it.
  std::optional<std::vector<double>> position;
  std::optional<double> orientation_degrees;
  std::optional<double> aperture;
  double orientation_share = 1;
  double frequency = 2.4;
  std::optional<double> phase_degrees;

  bool changes_in_time() const { return lingers || speed != 0 || is_film; }

  /// The keys of every pattern. A kind then declares those of the others that it uses.
  void declare(const Schema& schema);
  void declare_items(const Schema& schema);
  void declare_place(const Schema& schema);
  void declare_orientation(const Schema& schema);
  void declare_wave(const Schema& schema);

  /// Notes that the keys which tell two eyes apart need them. Their names start with `prefix`, and
  /// `cause` is the key that gives the eyes.
  static void limit_to_eyes(const Schema& schema, Index eyes, const std::string& prefix,
                            std::string_view cause);
  /// Those with which the items fall all over a small retina.
  static Value::Entries defaults_for(const InputSpace& retina);
};

}  // namespace cortimap

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/array.hpp"

namespace cortimap {

/// Which files hold a map from imaging or another program, and how to read them. Each is named as
/// FILE or FILE:/DATASET.
struct MapFiles {
  enum class Kind { orientation, ocular_dominance, direction, retinotopy, cells };
  static const std::vector<std::string>& kind_names();
  /// `doubled` is arg(z), twice the orientation. `fraction` runs from 0 to 1 over 180 degrees.
  enum class Angles { radians, degrees, doubled, doubled_degrees, fraction };
  static const std::vector<std::string>& angle_names();

  std::string map;  ///< may also be a stack of responses, a table of cells or a whole run log
  std::optional<Kind> kind;
  std::optional<Angles> angles;  ///< of real orientation maps
  bool periodic = false;
  std::optional<Step> step;  ///< in run logs
  // Further maps of the same piece of cortex, for an orientation map.
  std::optional<std::string> selectivity;
  std::optional<std::string> ocularity;
  std::optional<std::string> baseline;  ///< the orientation map at another time
  std::optional<double> equal_eyes{};  ///< the ocular dominance of a pixel that prefers neither eye
  std::optional<std::string> azimuth{};  ///< where `map` is the altitude
  std::optional<std::string> mask{};

  // Of a stack.
  std::optional<std::string> axes{};     ///< their names, with commas
  std::optional<std::string> stimuli{};  ///< their number, or their names with commas
  bool darkens = false;                  ///< activity lowers its values

  /// Of cells: those whose p value of tuning is not below this are left out.
  std::optional<double> tuned_p{};

  /// Those that are in memory, by the names above: the real part, and any imaginary part.
  std::map<std::string, std::shared_ptr<const Arrays>> held{};

  std::vector<std::string> sources() const;
};

/// Throws, naming the option, unless the word is one of them.
std::size_t place_among(const std::vector<std::string>& words, const std::string& word,
                        const std::string& option);

}  // namespace cortimap

#include "experiment/imaging/map_files.hpp"

#include <algorithm>

#include "sim/core/error.hpp"
#include "sim/core/spelling.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

const std::vector<std::string>& MapFiles::kind_names() {
  static const std::vector<std::string> names{"orientation", "ocular_dominance", "direction",
                                              "retinotopy", "cells"};
  return names;
}

const std::vector<std::string>& MapFiles::angle_names() {
  static const std::vector<std::string> names{"radians", "degrees", "doubled", "doubled_degrees",
                                              "fraction"};
  return names;
}

std::vector<std::string> MapFiles::sources() const {
  std::vector<std::string> all{map};
  for (const auto& source : {selectivity, ocularity, baseline, azimuth, mask}) {
    if (source) all.push_back(*source);
  }
  return all;
}

std::size_t place_among(const std::vector<std::string>& words, const std::string& word,
                        const std::string& option) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    throw Error("{} cannot be '{}'{}", spelt("--" + option, option), word, suggestion(word, words));
  return found - words.begin();
}

}  // namespace cortimap

#pragma once

#include <vector>

#include "analysis/measures/field.hpp"

namespace cortimap {

/// Whether a map has a typical spacing at all: whether a ring of its spectrum holds more power than
/// both what is inside and what is outside. Frequencies are in cycles per pixel.
class RingTest {
 public:
  /// In standard deviations of what noise gives. The best of many rings in noise can just reach 3.
  static constexpr double least_score = 3.25;
  static constexpr double highest_frequency = 0.25;

  /// Of a map that is `cleaned`, and not filtered.
  RingTest(const Field& map, const PixelGrid& grid);

  bool passes() const { return score >= least_score; }
  /// The half of the score that white noise fails: of a ring against its outside.
  double fall_beyond(double ring) const;
  /// The mean power between two frequencies.
  double power(double low, double high) const { return band(low, high).power; }

  double score = 0;
  double frequency = undefined;  ///< of the best ring
  double lowest_frequency = 0;   ///< that was tried

 private:
  struct Band {
    double sum = 0;
    double modes = 0;  ///< independent ones
    double power = 0;
  };

  Band band(double low, double high) const;
  static double contrast(const Band& ring, const Band& other);
  double score_at(double ring) const;

  // Summed up to each of many even steps of frequency.
  std::vector<double> powers_;
  std::vector<double> modes_;
};

}  // namespace cortimap

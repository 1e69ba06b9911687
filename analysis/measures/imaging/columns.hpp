#pragma once

#include <string>

#include "analysis/measures/imaging/resampling.hpp"
#include "analysis/measures/imaging/ring_test.hpp"

namespace cortimap {

/// What is known of a measured map besides its pixels.
struct Evidence {
  std::vector<Field> halves{};      ///< the maps of the odd and the even trials, or none
  std::optional<double> spacing{};  ///< the user's, in pixels
  std::string why_no_columns{};     ///< where that is known already
};

/// The repeating pattern of a measured map: whether there is one, its spacing, and the filter that
/// frees it from noise. Filtered noise looks like a map, so the tests come before any filter.
class Columns {
 public:
  /// In cycles per spacing.
  static constexpr double high_pass_cutoff = 0.5;
  static constexpr double least_agreement = 0.5;

  Columns(const Field& map, const PixelGrid& pixels, const Evidence& evidence);

  bool exist() const { return why_none.empty(); }
  /// In the map's own pixels.
  double pixels() const {
    return exist() ? spacing * static_cast<double>(binning.side) : undefined;
  }

  // These give binned pixels. `cutoff` is in cycles per spacing.
  Field filtered(double cutoff) const;
  /// Another map of the same pixels, through the same steps.
  Field filtered(const Field& other, double cutoff) const;
  Field enlarged(const Field& binned) const { return binning.enlarged(binned, clean); }

  Field clean;
  RingTest ring;
  std::string why_none;
  std::string caution;
  double agreement = undefined;  ///< of the halves

  /// Pixels far smaller than a column only cost time, so what follows is in binned ones.
  Binning binning;
  PixelGrid grid;
  std::vector<double> local_spacing;
  double spacing = undefined;

 private:
  std::string reason_to_refuse(const Evidence& evidence) const;
  void find_spacing(std::optional<double> given);
  Field high_passed(const Field& binned) const;

  Field high_passed_;
};

}  // namespace cortimap

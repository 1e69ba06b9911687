#include "analysis/measures/imaging/columns.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/measures/imaging/local_spacing.hpp"
#include "analysis/measures/imaging/trend.hpp"
#include "analysis/measures/spectrum.hpp"
#include "analysis/measures/statistics.hpp"

namespace cortimap {
namespace {

double correlation(const Field& a, const Field& b) {
  std::array<double, 3> sums{};
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (is_masked(a[i]) || is_masked(b[i])) continue;
    sums[0] += std::real(a[i] * std::conj(b[i]));
    sums[1] += std::norm(a[i]);
    sums[2] += std::norm(b[i]);
  }
  return sums[0] / std::sqrt(sums[1] * sums[2]);
}

}  // namespace

Columns::Columns(const Field& map, const PixelGrid& pixels, const Evidence& evidence)
    : clean(cleaned(map, pixels)),
      ring(clean, pixels),
      why_none(reason_to_refuse(evidence)),
      binning{pixels},
      grid(pixels) {
  if (!exist()) return;
  if (!ring.passes())
    caution = "the spectrum shows no typical spacing, so this rests on the one that was given";
  find_spacing(evidence.spacing);
  if (evidence.halves.empty()) return;
  constexpr double cutoff = 1.6;
  agreement =
      correlation(filtered(evidence.halves[0], cutoff), filtered(evidence.halves[1], cutoff));
  if (agreement < least_agreement) {
    why_none = fmt::format("the odd and even trials agree only by {:.2f}, where {} is needed",
                           agreement, least_agreement);
  }
}

std::string Columns::reason_to_refuse(const Evidence& evidence) const {
  if (!evidence.why_no_columns.empty()) return evidence.why_no_columns;
  if (evidence.spacing) {
    return ring.fall_beyond(1 / *evidence.spacing) >= RingTest::least_score
               ? ""
               : "there is no more power at the given spacing than at finer ones, as in noise";
  }
  if (ring.passes()) return "";
  return fmt::format(
      "no typical spacing: the spectrum's best ring scores {:.1f}, where {} is needed",
      std::floor(10 * ring.score) / 10, RingTest::least_score);
}

void Columns::find_spacing(std::optional<double> given) {
  constexpr double fewest_pixels = 12;
  const double guess = given.value_or(1 / ring.frequency);
  binning.side = std::max<Index>(1, static_cast<Index>(guess / fewest_pixels));
  grid = binning.coarse();
  spacing = guess / static_cast<double>(binning.side);
  const Field binned = binning.binned(clean);
  if (given) {
    for (const auto z : binned) local_spacing.push_back(is_masked(z) ? undefined : spacing);
  } else {
    local_spacing = local_spacings(high_passed(binned), grid, spacing);
    // So that the map's area, in squared spacings, is the sum of its pixels' areas.
    std::vector<double> areas = unmasked(local_spacing);
    for (double& value : areas) value = 1 / square(value);
    spacing = 1 / std::sqrt(mean(areas));
  }
  if (std::isnan(spacing)) {
    why_none = "too few of the pixels are unmasked";
    spacing = guess;
  }
  high_passed_ = high_passed(binned);
}

Field Columns::high_passed(const Field& binned) const {
  Field slow = low_pass(binned, grid, high_pass_cutoff / spacing);
  std::ranges::transform(binned, slow, slow.begin(), std::minus{});
  return slow;
}

Field Columns::filtered(double cutoff) const {
  return low_pass(high_passed_, grid, cutoff / spacing);
}

Field Columns::filtered(const Field& other, double cutoff) const {
  return low_pass(high_passed(binning.binned(cleaned(other, binning.fine))), grid,
                  cutoff / spacing);
}

}  // namespace cortimap

#include "experiment/imaging/method_text.hpp"

#include <fmt/format.h>

#include "analysis/measures/imaging/pinwheel_layout.hpp"

namespace cortimap {
namespace {

std::string length(double pixels, std::optional<double> pixel_mm) {
  return pixel_mm ? fmt::format("{:.3g} mm", pixels * *pixel_mm)
                  : fmt::format("{:.3g} pixels", pixels);
}

std::string filter_method(const ImagedMap& imaged, const ImagingResult& result, double spacing) {
  std::string text =
      imaged.evidence.spacing
          ? "The column spacing was set by hand to "
          : "The local column spacing was the wavelength of the best-fitting Morlet wavelets (19 "
            "scales, "
            "32 directions; after Kaschube et al., 2010), which gave a mean spacing of ";
  text += length(spacing, imaged.pixel_mm) + ". ";
  if (result.binning > 1) text += fmt::format("Pixels were binned {0} x {0}. ", result.binning);
  return text + fmt::format(
                    "The map was band-pass filtered within the mask by Fermi filters, from {:g} to "
                    "{:g} cycles per spacing. ",
                    Columns::high_pass_cutoff, imaged.cutoff());
}

}  // namespace

std::string direct_method() {
  return "The map was measured as it was given. The column spacing came from a Gaussian on a "
         "quadratic "
         "background, fitted to the radial power spectrum. Pinwheels were the squares of four "
         "pixels "
         "around which the preference turns by 180 degrees; where noise made extra ones, they were "
         "counted after a low-pass filter. Their density is per squared spacing.";
}

std::string field_sign_method() {
  return "Altitude and azimuth were blurred by a Gaussian of 1 pixel. The visual field sign was "
         "the sine "
         "of the angle between their gradients (Sereno et al., 1994), blurred by a Gaussian of 9 "
         "pixels. "
         "Areas were connected patches of 100 pixels or more in which it lay beyond 0.35 on one "
         "side of 0.";
}

std::string stack_method(const MapFiles& files) {
  return std::string("Responses to each stimulus were averaged over trials. ") +
         (files.kind == MapFiles::Kind::ocular_dominance
              ? "The map was the response to the right eye less that to the left. "
              : "Each pixel's responses were fitted by a + b cos 2θ + c sin 2θ, and the map was z "
                "= b + ic. ");
}

std::string cells_method(const MapOfCells& map) {
  const auto& pixel_mm = map.imaged.pixel_mm;
  return fmt::format(
      "Clustering was 1 less the ratio of the mean difference of preference between near cells, "
      "within "
      "3 times the median distance between neighbours, to that between all cells. It was tested "
      "against "
      "999 shuffles of the preferences. A map was interpolated from exp(2iθ) by a Gaussian with a "
      "standard deviation of {}, which was chosen by leave-one-out error. ",
      pixel_mm ? length(map.sigma / map.pixel, pixel_mm) : fmt::format("{:.3g}", map.sigma));
}

std::string imaging_method(const ImagedMap& imaged, const ImagingResult& result,
                           const Snapshot& snapshot) {
  std::string text = fmt::format(
      "Within the mask, the best-fitting quadratic surface was subtracted, and magnitudes were "
      "capped at 3 "
      "times their root mean square. The power in rings of the spectrum was then compared with "
      "that inside "
      "and outside them, by likelihood ratio. The best ring scored {:.1f}, where {:g} shows a "
      "typical spacing. ",
      snapshot.measure("ring_score"), RingTest::least_score);
  if (const double agreement = snapshot.measure("trial_agreement"); !std::isnan(agreement))
    text += fmt::format(
        "The filtered maps of the odd and even trials had a correlation of {:.2f}. ", agreement);
  const double spacing = snapshot.measure("column_spacing");
  if (std::isnan(spacing)) return text + "No spacing or density was estimated.";
  text += filter_method(imaged, result, spacing);
  if (imaged.map.orientation.empty()) return text;
  text += fmt::format(
      "Pinwheels were the points around which the preference turns by 180 degrees, over {:g} "
      "spacings inside "
      "the mask. Their density is their number over that area in squared local spacings.",
      PinwheelLayout::rim);
  if (!std::isnan(snapshot.measure("pinwheel_density_low")))
    text += " Its 95% interval came from 2,000 resamplings of squares 2 spacings wide.";
  return text;
}

}  // namespace cortimap

#pragma once

#include "analysis/measures/field.hpp"
#include "experiment/imaging/map_files.hpp"
#include "sim/formats/images/pixel_map.hpp"

namespace cortimap {

/// A map with what messages say about it.
struct NamedMap : PixelMap {
  NamedMap(PixelMap pixels, std::string source);
  NamedMap(const MapFiles& files, const std::string& source, std::optional<Step> step);

  void find_range();
  /// Masks the pixels that are false. An empty mask leaves all.
  void keep(const std::vector<bool>& mask);

  bool is_from_run() const;
  bool is_complex() const { return !imaginary.empty(); }
  const std::vector<float>& real_values(const char* meaning) const;
  PixelGrid grid() const { return {real.rows, real.columns}; }
  /// Throws unless it has as many rows and columns as the map of that name.
  void require_grid(const PixelGrid& wanted, const std::string& other) const;

  std::string name;
  double low = undefined;
  double high = undefined;
};

/// In text, a spreadsheet's spacer rows look just like masked ones, so these are pointed out.
void note_mask(const NamedMap& map, std::vector<std::string>& assumptions);

/// Many programs save what lies outside the region of interest as one value, usually 0. In a map
/// whose other values hardly repeat, a value that is far commoner than any other is that fill.
void mask_fill(NamedMap& map, bool must_be_zero, std::vector<std::string>& assumptions);

}  // namespace cortimap

#pragma once

#include <cstdint>
#include <span>

#include "analysis/figures/figure.hpp"

namespace cortimap::drawing {

/// sRGB, as 0xRRGGBB.
using Colour = std::uint32_t;

inline constexpr Colour paper = 0xffffff;
inline constexpr Colour ink = 0x202020;
inline constexpr Colour faint_ink = 0x707070;

constexpr int red(Colour colour) { return static_cast<int>(colour >> 16U & 0xffU); }
constexpr int green(Colour colour) { return static_cast<int>(colour >> 8U & 0xffU); }
constexpr int blue(Colour colour) { return static_cast<int>(colour & 0xffU); }
constexpr Colour rgb(int r, int g, int b) { return r * 0x10000 + g * 0x100 + b; }

/// The colour at `fraction` of a map. Beyond 0 and 1 a cyclic map wraps and the others saturate.
/// NaN gives `paper`, which only the map `brightness` contains.
Colour map_colour(Colours map, double fraction);

/// Likewise, between colours that are evenly spaced.
Colour blended_colour(std::span<const Colour> colours, double fraction);

inline constexpr Index category_colour_count = 32;
/// The earlier two colours come, the easier they are to tell apart, also without red-green vision.
/// They repeat after `category_colour_count`.
Colour category_colour(Index category);

/// As `colour` looks on paper at an opacity.
Colour tint(Colour colour, double opacity);

}  // namespace cortimap::drawing

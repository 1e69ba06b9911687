#include "analysis/figures/colours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <tuple>

namespace cortimap::drawing {
namespace {

/// Björn Ottosson's OKLab space, in which equal distances look about equally different.
struct Lab {
  double lightness;
  double green_red;
  double blue_yellow;
};

Lab polar(double lightness, double chroma, double hue_degrees) {
  const double hue = hue_degrees * std::numbers::pi / 180;
  return {lightness, chroma * std::cos(hue), chroma * std::sin(hue)};
}

std::array<double, 3> linear_rgb(const Lab& colour) {
  const auto cone = [&](double a, double b) {
    return std::pow(colour.lightness + a * colour.green_red + b * colour.blue_yellow, 3);
  };
  const double l = cone(0.3963377774, 0.2158037573);
  const double m = cone(-0.1055613458, -0.0638541728);
  const double s = cone(-0.0894841775, -1.2914855480);
  return {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
          -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
          -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
}

Colour to_srgb(const Lab& colour) {
  const auto encode = [](double light) {
    const double level =
        light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    return static_cast<int>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
  };
  const auto [r, g, b] = linear_rgb(colour);
  return rgb(encode(r), encode(g), encode(b));
}

/// Lightness, chroma and hue, at equal distances along a map.
using Anchors = std::vector<std::array<double, 3>>;
constexpr int levels = 255;  // odd, so that a diverging map has a centre
using Ramp = std::array<Colour, levels>;

Ramp ramp_through(const Anchors& anchors) {
  Ramp ramp{};
  const Index spans = std::ssize(anchors) - 1;
  for (Index level = 0; level < levels; ++level) {
    const double along = share(level * spans, levels - 1);
    const Index span = std::min(static_cast<Index>(along), spans - 1);
    const Lab from = std::apply(polar, anchors[span]);
    const Lab to = std::apply(polar, anchors[span + 1]);
    const auto mixed = [&](double Lab::* part) {
      return std::lerp(from.*part, to.*part, along - span);
    };
    ramp[level] =
        to_srgb({mixed(&Lab::lightness), mixed(&Lab::green_red), mixed(&Lab::blue_yellow)});
  }
  return ramp;
}

const Ramp& ramp_of(Colours map) {
  static const Ramp sequential = ramp_through({{0.290, 0.125, 315},
                                               {0.395, 0.125, 283},
                                               {0.500, 0.095, 243},
                                               {0.605, 0.098, 198},
                                               {0.710, 0.145, 160},
                                               {0.815, 0.185, 133},
                                               {0.920, 0.180, 103}});
  static const Ramp diverging = ramp_through({{0.40, 0.130, 260},
                                              {0.585, 0.130, 250},
                                              {0.77, 0.085, 240},
                                              {0.955, 0, 0},
                                              {0.77, 0.105, 50},
                                              {0.585, 0.165, 35},
                                              {0.40, 0.145, 20}});
  static const Ramp cyclic = ramp_through({{0.66, 0.17, 20},
                                           {0.78, 0.15, 80},
                                           {0.78, 0.16, 140},
                                           {0.68, 0.11, 200},
                                           {0.56, 0.16, 260},
                                           {0.56, 0.18, 320},
                                           {0.66, 0.17, 20}});
  static const Ramp grey = ramp_through({{0.94, 0, 0}, {0.15, 0, 0}});  // as ink on paper
  static const Ramp brightness = ramp_through({{0.1, 0, 0}, {0.6, 0, 0}, {1, 0, 0}});
  switch (map) {
    case Colours::brightness: return brightness;
    case Colours::diverging: return diverging;
    case Colours::cyclic: return cyclic;
    case Colours::grey: return grey;
    default: return sequential;
  }
}

/// Six hues after Okabe and Ito, then again and again the colour farthest from all before it.
std::vector<Colour> category_colours() {
  std::vector<Lab> chosen{polar(0.53, 0.13, 244), polar(0.62, 0.17, 48),  polar(0.62, 0.13, 165),
                          polar(0.78, 0.16, 80),  polar(0.68, 0.12, 346), polar(0.76, 0.11, 236)};
  std::vector<Lab> candidates;
  for (int lightness = 36; lightness <= 90; lightness += 6) {
    for (int hue = 0; hue < 360; hue += 15) {
      for (const double chroma : {0.06, 0.11, 0.16}) {
        const Lab colour = polar(lightness / 100.0, chroma, hue);
        const auto [least, most] = std::ranges::minmax(linear_rgb(colour));
        if (least >= 0 && most <= 1) candidates.push_back(colour);
      }
    }
  }
  const auto isolation = [&](const Lab& colour) {
    constexpr double trust_in_red_green = 0.4;
    double nearest = 1;
    for (const Lab& other : chosen) {
      nearest =
          std::min(nearest, square(colour.lightness - other.lightness) +
                                square(colour.blue_yellow - other.blue_yellow) +
                                square(trust_in_red_green * (colour.green_red - other.green_red)));
    }
    return nearest;
  };
  while (std::ssize(chosen) < category_colour_count) {
    chosen.push_back(std::ranges::max(candidates, {}, isolation));
  }
  std::vector<Colour> colours(chosen.size());
  std::ranges::transform(chosen, colours.begin(), to_srgb);
  return colours;
}

}  // namespace

Colour map_colour(Colours map, double fraction) {
  if (map == Colours::cyclic) fraction -= std::floor(fraction);
  if (std::isnan(fraction)) return paper;
  return ramp_of(map)[static_cast<int>(std::clamp(fraction * levels, 0.0, levels - 1.0))];
}

Colour blended_colour(std::span<const Colour> colours, double fraction) {
  if (std::isnan(fraction)) return paper;
  const double along = std::clamp(fraction, 0.0, 1.0) * static_cast<double>(colours.size() - 1);
  const std::size_t first = std::min(static_cast<std::size_t>(along), colours.size() - 2);
  const auto mixed = [&](int (*part)(Colour)) {
    return static_cast<int>(
        std::lround(std::lerp(part(colours[first]), part(colours[first + 1]), along - first)));
  };
  return rgb(mixed(red), mixed(green), mixed(blue));
}

Colour category_colour(Index category) {
  static const std::vector<Colour> colours = category_colours();
  return colours[category % category_colour_count];
}

Colour tint(Colour colour, double opacity) {
  const auto paler = [&](int level) { return static_cast<int>(std::lerp(255, level, opacity)); };
  return rgb(paler(red(colour)), paler(green(colour)), paler(blue(colour)));
}

}  // namespace cortimap::drawing

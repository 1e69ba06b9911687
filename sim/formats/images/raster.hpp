#pragma once

#include <array>
#include <csetjmp>
#include <string>
#include <string_view>

#include "sim/formats/images/image.hpp"

/// The decoders of images. Each takes a file's bytes, and its path for messages.
namespace cortimap::formats {

struct Raster {
  Matrix levels;     ///< from 0 to 1, as the pixels are stored
  std::string exif;  ///< from the mark of its byte order on; empty if there is none
};

Raster decode_jpeg(const Path& path, std::string_view bytes, ImageChannel channel);
Raster decode_pgm(const Path& path, const std::string& bytes);
Raster decode_png(const Path& path, std::string_view bytes, ImageChannel channel);

/// Grey is by ITU-R BT.601, as JPEG, Pillow and MATLAB weigh the colours. A grey keeps its value.
inline double level_in(ImageChannel channel, double red, double green, double blue) {
  const double grey = green + 0.299 * (red - green) + 0.114 * (blue - green);
  return std::array{grey, red, green, blue}[static_cast<std::size_t>(channel)];
}

/// Where libpng and libjpeg jump to when they fail, as no exception may pass through them.
struct DecoderFailure {
  std::jmp_buf place{};
  std::array<char, 200> message{};

  /// False if the calls jumped out. They may create no object that has a destructor.
  template <class Calls>
  bool is_avoided_by(const Calls& calls) {
    if (setjmp(place) != 0) return false;
    calls();
    return true;
  }
};

}  // namespace cortimap::formats

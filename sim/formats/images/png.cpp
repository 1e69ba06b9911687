#include <memory>
#include <vector>

#include <png.h>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/formats/images/raster.hpp"

namespace cortimap::formats {
namespace {

[[noreturn]] void leave_libpng(png_structp png, png_const_charp message) {
  auto& failure = *static_cast<DecoderFailure*>(png_get_error_ptr(png));
  std::string_view(message).copy(failure.message.data(), failure.message.size() - 1);
  std::longjmp(failure.place, 1);
}

void feed_libpng(png_structp png, png_bytep to, std::size_t count) {
  auto& left = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > left.size()) png_error(png, "it is truncated");
  left.remove_prefix(left.copy(reinterpret_cast<char*>(to), count));
}

/// `samples` are grey, or red, green and blue, perhaps followed by alpha, of two bytes each.
float level_on_white(const png_byte* samples, Index channels, ImageChannel channel) {
  const auto level = [&](Index i) { return (256.0 * samples[2 * i] + samples[2 * i + 1]) / 65535; };
  const double opaque = channels < 3 ? level(0) : level_in(channel, level(0), level(1), level(2));
  const double alpha = channels % 2 == 0 ? level(channels - 1) : 1;
  return static_cast<float>(alpha * opaque + (1 - alpha));
}

}  // namespace

// libpng's simplified interface would bend the levels by the file's gamma.
Raster decode_png(const Path& path, std::string_view bytes, ImageChannel channel) {
  DecoderFailure failure;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure, leave_libpng,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
  const auto destroy = [&](png_structp) { png_destroy_read_struct(&png, &info, nullptr); };
  const std::unique_ptr<png_struct, decltype(destroy)> owner(png, destroy);
  if (info == nullptr) throw std::bad_alloc();
  const auto call = [&](const auto& calls) {
    if (!failure.is_avoided_by(calls))
      throw Error("{}: is a damaged PNG file: {}", path.string(), failure.message.data());
  };
  call([&] {
    png_set_read_fn(png, &bytes, feed_libpng);
    png_read_info(png, info);
    png_set_expand_16(png);  // also palettes, few bits and transparent colours
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });

  const Index rows = png_get_image_height(png, info);
  const Index columns = png_get_image_width(png, info);
  const Index channels = png_get_channels(png, info);
  require_memory(static_cast<double>(rows * columns * (2 * channels + 4)), path.string());
  std::vector<png_byte> samples(rows * columns * 2 * channels);
  std::vector<png_bytep> row_starts(rows);
  for (Index row = 0; row < rows; ++row) row_starts[row] = &samples[row * columns * 2 * channels];
  call([&] { png_read_image(png, row_starts.data()); });

  Raster raster{Matrix(rows, columns)};
  for (Index i = 0; i < rows * columns; ++i)
    raster.levels.values[i] = level_on_white(&samples[i * 2 * channels], channels, channel);
  png_uint_32 length = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &length, &exif) != 0) raster.exif.assign(exif, exif + length);
  return raster;
}

}  // namespace cortimap::formats

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include <jpeglib.h>
// It needs the header above.
#include <jerror.h>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/formats/images/raster.hpp"

namespace cortimap::formats {
namespace {

static_assert(sizeof(DecoderFailure::message) >= JMSG_LENGTH_MAX);

[[noreturn]] void leave_libjpeg(j_common_ptr jpeg) {
  auto& failure = *static_cast<DecoderFailure*>(jpeg->client_data);
  jpeg->err->format_message(jpeg, failure.message.data());
  std::longjmp(failure.place, 1);
}

/// libjpeg only warns of lost pixels, and makes them grey. Sound files of cameras give these too.
void leave_libjpeg_if_damaged(j_common_ptr jpeg, int level) {
  constexpr std::array harmless{JWRN_ADOBE_XFORM, JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR,
                                JWRN_NOT_SEQUENTIAL};
  if (level < 0 && std::ranges::count(harmless, jpeg->err->msg_code) == 0) leave_libjpeg(jpeg);
}

std::string exif_of(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view mark("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(mark)) return std::string(data.substr(mark.size()));
  }
  return "";
}

float level_of_pixel(const JSAMPLE* samples, const jpeg_decompress_struct& jpeg,
                     ImageChannel channel) {
  const auto level = [&](int i) { return samples[i] / 255.0; };
  if (jpeg.output_components == 1) return static_cast<float>(level(0));
  if (jpeg.output_components == 3)
    return static_cast<float>(level_in(channel, level(0), level(1), level(2)));
  // Adobe's programs store how much of each ink is left out.
  const auto light = [&](int i) { return jpeg.saw_Adobe_marker != 0 ? level(i) : 1 - level(i); };
  return static_cast<float>(level_in(channel, light(0), light(1), light(2)) * light(3));
}

}  // namespace

Raster decode_jpeg(const Path& path, std::string_view bytes, ImageChannel channel) {
  DecoderFailure failure;
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors), .client_data = &failure};
  errors.error_exit = leave_libjpeg;
  errors.emit_message = leave_libjpeg_if_damaged;
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
      &jpeg, jpeg_destroy_decompress);
  const auto call = [&](const auto& calls) {
    if (failure.is_avoided_by(calls)) return;
    throw Error("{}: is a truncated, damaged or unusual JPEG file: {}", path.string(),
                failure.message.data());
  };
  call([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);
  });
  if (jpeg.out_color_space == JCS_UNKNOWN)
    throw Error("{}: is a JPEG file that is neither grey, colour nor CMYK", path.string());
  require_memory((4.0 + 2 * jpeg.num_components) * jpeg.image_width * jpeg.image_height,
                 path.string());
  call([&] { jpeg_start_decompress(&jpeg); });

  Raster raster{Matrix(jpeg.output_height, jpeg.output_width), exif_of(jpeg)};
  const Index channels = jpeg.output_components;
  std::vector<JSAMPLE> samples(raster.levels.columns * channels);
  for (Index row = 0; row < raster.levels.rows; ++row) {
    JSAMPROW start = samples.data();
    call([&] { jpeg_read_scanlines(&jpeg, &start, 1); });
    for (Index column = 0; column < raster.levels.columns; ++column)
      raster.levels(row, column) = level_of_pixel(&samples[column * channels], jpeg, channel);
  }
  return raster;
}

}  // namespace cortimap::formats

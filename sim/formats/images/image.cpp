#include "sim/formats/images/image.hpp"

#include <algorithm>
#include <array>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/formats/byte_reader.hpp"
#include "sim/formats/images/raster.hpp"
#include "sim/formats/unread_formats.hpp"

namespace cortimap {
namespace {

constexpr std::string_view png_signature = "\x89PNG";
constexpr std::string_view jpeg_signature = "\xFF\xD8\xFF";

bool is_pgm(std::string_view bytes) {
  return bytes.size() > 2 && (bytes.starts_with("P5") || bytes.starts_with("P2")) &&
         bytes[2] <= ' ';
}

formats::Raster decode_image(const Path& path, ImageChannel channel) {
  const std::string bytes = read_file(path);
  if (bytes.starts_with(png_signature)) return formats::decode_png(path, bytes, channel);
  if (bytes.starts_with(jpeg_signature)) return formats::decode_jpeg(path, bytes, channel);
  if (is_pgm(bytes)) return formats::decode_pgm(path, bytes);
  const std::string other = formats::unread_format_of(path);
  throw Error("{}: is {}not a PNG, JPEG or PGM image; save it as one", path.string(),
              other.empty() ? "" : other + ", ");
}

/// EXIF's code for how a camera was held: from 1, for upright or unknown, to 8.
std::size_t exif_orientation(std::string_view exif) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      const char byte = exif[at + (exif.starts_with("MM") ? i : bytes - 1 - i)];
      value = 256 * value + static_cast<unsigned char>(byte);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112;
  constexpr std::size_t entry_bytes = 12;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * entry_bytes;
    if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
  }
  return 1;
}

Matrix upright(Matrix stored, std::size_t orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool is_transposed = orientation >= 5;
  const bool flips_rows =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool flips_columns = orientation == 2 || orientation == 3 || orientation >= 7;
  Matrix image =
      is_transposed ? Matrix(stored.columns, stored.rows) : Matrix(stored.rows, stored.columns);
  for (Index row = 0; row < stored.rows; ++row) {
    for (Index column = 0; column < stored.columns; ++column) {
      const Index i = flips_rows ? stored.rows - 1 - row : row;
      const Index j = flips_columns ? stored.columns - 1 - column : column;
      (is_transposed ? image(j, i) : image(i, j)) = stored(row, column);
    }
  }
  return image;
}

/// Resamples each row to a new length, and writes it as a column.
Matrix resample_and_turn(const Matrix& image, Index length) {
  Matrix turned(length, image.rows);
  const double ratio = share(image.columns, length);
  for (Index i = 0; i < length; ++i) {
    const double begin = static_cast<double>(i) * ratio;
    for (auto old = static_cast<Index>(begin);
         old < image.columns && static_cast<double>(old) < begin + ratio; ++old) {
      const double overlap = std::min(static_cast<double>(old + 1), begin + ratio) -
                             std::max(static_cast<double>(old), begin);
      for (Index row = 0; row < image.rows; ++row)
        turned(i, row) += static_cast<float>(overlap / ratio) * image(row, old);
    }
  }
  return turned;
}

}  // namespace

bool is_image(const Path& path) {
  const std::string start = formats::first_bytes(path);
  return start.starts_with(png_signature) || start.starts_with(jpeg_signature) || is_pgm(start);
}

bool is_named_as_image(const Path& path) {
  // Most cannot be read, but should be refused as images.
  constexpr std::array<std::string_view, 13> extensions{".png",  ".pgm",  ".jpg",  ".jpeg", ".jpe",
                                                        ".jfif", ".tif",  ".tiff", ".bmp",  ".gif",
                                                        ".ppm",  ".webp", ".heic"};
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

Matrix read_image(const Path& path, ImageChannel channel) {
  auto [levels, exif] = decode_image(path, channel);
  return upright(std::move(levels), exif_orientation(exif));
}

Matrix resampled(const Matrix& image, Index rows, Index columns) {
  return resample_and_turn(resample_and_turn(image, columns), rows);
}

}  // namespace cortimap

#include "sim/stimuli/image.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <sstream>

#include <png.h>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"
#include "sim/stimuli/formats/byte_reader.hpp"

namespace cortimap {
namespace {

constexpr std::string_view png_signature = "\x89PNG";

bool is_pgm(std::string_view bytes) {
  return bytes.size() > 2 && (bytes.starts_with("P5") || bytes.starts_with("P2")) &&
         bytes[2] <= ' ';
}

Matrix read_png(const Path& path, const std::string& bytes) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_image*)> owner(&png, png_image_free);
  std::vector<png_byte> greys;
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) != 0) {
    require_memory(5.0 * png.width * png.height, path.string());
    png.format = PNG_FORMAT_GRAY;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // so that 16-bit levels mean what 8-bit ones do
    greys.resize(std::size_t{png.width} * png.height);
    png_image_finish_read(&png, nullptr, greys.data(), 0, nullptr);
  }
  if (PNG_IMAGE_FAILED(png))
    throw Error("{}: is a damaged PNG file: {}", path.string(), std::string(png.message));
  Matrix image(png.height, png.width);
  std::ranges::transform(greys, image.values.begin(),
                         [](png_byte grey) { return static_cast<float>(grey) / 255; });
  return image;
}

Matrix read_pgm(const Path& path, const std::string& bytes) {
  std::istringstream stream(bytes.substr(2));
  stream.imbue(std::locale::classic());
  const auto number = [&] {
    while ((stream >> std::ws).peek() == '#')
      stream.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    int value = 0;
    stream >> value;
    return Index{value};
  };
  const Index columns = number();
  const Index rows = number();
  const Index white = number();
  stream.get();
  if (!stream || columns < 1 || rows < 1 || white < 1 || white > 65535) {
    throw Error("{}: has a damaged PGM header", path.string());
  }
  Matrix image(rows * columns <= std::ssize(bytes) ? rows : 0, columns);
  for (float& value : image.values) {
    Index level = bytes[1] == '2' ? number() : stream.get();
    if (bytes[1] == '5' && white > 255) level = 256 * level + stream.get();
    value = static_cast<float>(share(level, white));
  }
  if (!stream || image.rows == 0) {
    throw Error("{}: has fewer than the {} x {} pixels that its header gives", path.string(),
                columns, rows);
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
  return start.starts_with(png_signature) || is_pgm(start);
}

Matrix read_image(const Path& path) {
  const std::string bytes = read_file(path);
  if (bytes.starts_with(png_signature)) return read_png(path, bytes);
  if (is_pgm(bytes)) return read_pgm(path, bytes);
  throw Error("{}: is not a PNG or PGM image", path.string());
}

Matrix resampled(const Matrix& image, Index rows, Index columns) {
  return resample_and_turn(resample_and_turn(image, columns), rows);
}

}  // namespace cortimap

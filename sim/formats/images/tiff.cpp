#include "sim/formats/images/tiff.hpp"

#include <algorithm>
#include <charconv>

#include <tiffio.h>

#include "sim/core/error.hpp"
#include "sim/core/memory.hpp"

namespace cortimap::formats {
namespace {

template <class Value>
Value tag(TIFF* tiff, std::uint32_t code) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, code, &value);
  return value;
}

struct Page {
  explicit Page(TIFF* tiff)
      : rows(tag<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH)),
        columns(tag<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH)),
        bits(tag<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE)),
        format(tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT)) {
    const bool is_planar = tag<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    (is_planar ? planes : interleaved) = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
  }
  bool operator==(const Page&) const = default;

  /// A single bit becomes a byte.
  Index pixel_bytes() const { return interleaved * std::max<Index>(1, bits / 8); }
  Index parts() const { return format == SAMPLEFORMAT_COMPLEXIEEEFP ? 2 : 1; }
  std::optional<ElementType> type() const {
    if (bits == 1 && interleaved == 1) return element_type("u1", false);
    if (bits % 8 != 0 || format == SAMPLEFORMAT_COMPLEXINT) return {};
    char kind = format == SAMPLEFORMAT_INT ? 'i' : 'u';
    if (format == SAMPLEFORMAT_IEEEFP || parts() == 2) kind = 'f';
    return element_type(fmt::format("{}{}", kind, bits / 8 / parts()), false);
  }

  Index rows;
  Index columns;
  Index bits;
  Index format;
  Index planes = 1;
  Index interleaved = 1;
};

class Frames {
 public:
  explicit Frames(const Path& path)
      : name_(path.string()), tiff_(open(path), TIFFClose), page_(tiff()) {
    while (true) {
      if ((tag<std::uint32_t>(tiff(), TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0) {
        if (pages_.empty()) page_ = Page(tiff());
        if (Page(tiff()) != page_)
          throw Error("{}: page {} differs from the first in size or type", name_,
                      pages_.size() + 1);
        pages_.push_back(TIFFCurrentDirOffset(tiff()));
      }
      if (TIFFLastDirectory(tiff()) != 0) break;
      if (TIFFReadDirectory(tiff()) == 0)
        throw Error("{}: is truncated or damaged after page {}", name_, pages_.size());
    }
    if (pages_.empty()) throw Error("{}: holds only thumbnails", name_);
    require_memory(static_cast<double>(page_.rows) * page_.columns * page_.pixel_bytes(), name_);
    check_imagej_stack();
  }

  BinaryArray array() const {
    const std::optional<ElementType> type = page_.type();
    if (!type) throw Error("{}: has {} bits a sample, which are not read", name_, page_.bits);
    const auto colours = tag<std::uint16_t>(tiff(), TIFFTAG_PHOTOMETRIC);
    if (page_.interleaved > 1 && page_.bits == 8 && colours != PHOTOMETRIC_MINISBLACK)
      throw Error("{}: is a picture in colour; save the values themselves, in grey", name_);
    return {
        .type = *type,
        .shape = {std::ssize(pages_) * page_.planes, page_.rows, page_.columns, page_.interleaved},
        .parts = page_.parts()};
  }

  std::size_t operator()(std::span<char> bytes) {
    for (std::span<char> left = bytes; !left.empty();) {
      if (used_ == frame_.size()) decode_next();
      const std::size_t count = std::min(left.size(), frame_.size() - used_);
      std::copy_n(&frame_[used_], count, left.begin());
      left = left.subspan(count);
      used_ += count;
    }
    return bytes.size();
  }

 private:
  static TIFF* open(const Path& path) {
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
    // "m": a mapped file would count as memory in use.
    TIFF* const tiff = TIFFOpen(path.c_str(), "rm");
    if (tiff == nullptr) throw Error("{}: is a truncated or damaged TIFF file", path.string());
    return tiff;
  }
  TIFF* tiff() const { return tiff_.get(); }

  /// Past 4 GB, ImageJ lists only the first page.
  void check_imagej_stack() const {
    TIFFSetSubDirectory(tiff(), pages_.front());
    const char* const text = tag<const char*>(tiff(), TIFFTAG_IMAGEDESCRIPTION);
    const std::string_view description = text == nullptr ? "" : text;
    constexpr std::string_view key = "\nimages=";
    const std::size_t place = description.find(key);
    if (!description.starts_with("ImageJ=") || place == std::string_view::npos) return;
    std::size_t images = 0;
    std::from_chars(&description[place] + key.size(), description.data() + description.size(),
                    images);
    if (images > pages_.size() * page_.planes) {
      throw Error("{}: ImageJ listed only {} of its {} images as pages; export it as a BigTIFF",
                  name_, pages_.size(), images);
    }
  }

  /// A strip is a tile that is as wide as the page.
  void decode_next() {
    const Index page = next_ / page_.planes;
    const auto plane = static_cast<std::uint16_t>(next_++ % page_.planes);
    const auto refuse = [&] {
      return Error("{}: page {} is truncated, damaged or packed in a way that libtiff cannot read",
                   name_, page + 1);
    };
    if (TIFFSetSubDirectory(tiff(), pages_.at(page)) == 0) throw refuse();
    const bool is_tiled = TIFFIsTiled(tiff()) != 0;
    const Index high =
        tag<std::uint32_t>(tiff(), is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
    const Index wide = is_tiled ? tag<std::uint32_t>(tiff(), TIFFTAG_TILEWIDTH) : page_.columns;
    const Index line_bytes = is_tiled ? TIFFTileRowSize(tiff()) : TIFFScanlineSize(tiff());
    const tmsize_t size = is_tiled ? TIFFTileSize(tiff()) : TIFFStripSize(tiff());
    require_memory(static_cast<double>(size), name_);
    std::vector<char> tile(size);
    frame_.resize(page_.rows * page_.columns * page_.pixel_bytes());
    used_ = 0;
    for (Index top = 0; top < page_.rows; top += high) {
      for (Index left = 0; left < page_.columns; left += wide) {
        const Index lines = std::min(high, page_.rows - top);
        const tmsize_t count =
            is_tiled ? TIFFReadTile(tiff(), tile.data(), left, top, 0, plane)
                     : TIFFReadEncodedStrip(tiff(), TIFFComputeStrip(tiff(), top, plane),
                                            tile.data(), size);
        if (count < lines * line_bytes) throw refuse();
        for (Index line = 0; line < lines; ++line)
          copy_line(&tile[line * line_bytes], (top + line) * page_.columns + left,
                    std::min(wide, page_.columns - left));
      }
    }
  }

  void copy_line(const char* line, Index first_pixel, Index pixels) {
    char* const target = &frame_[first_pixel * page_.pixel_bytes()];
    if (page_.bits > 1) {
      std::copy_n(line, pixels * page_.pixel_bytes(), target);
      return;
    }
    for (Index i = 0; i < pixels; ++i)
      target[i] = static_cast<char>((line[i / 8] >> (7 - i % 8)) & 1);
  }

  std::string name_;
  std::shared_ptr<TIFF> tiff_;
  Page page_;
  std::vector<std::uint64_t> pages_;  ///< where each lies in the file
  Index next_ = 0;
  std::vector<char> frame_;
  std::size_t used_ = 0;
};

}  // namespace

bool is_tiff(const Path& path) {
  using namespace std::string_view_literals;
  constexpr std::array marks{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
  return std::ranges::count(marks, first_bytes(path).substr(0, 4)) > 0;
}

OpenArray open_tiff(const Path& path) {
  const Frames frames(path);
  return {frames.array(), {path, frames}};
}

}  // namespace cortimap::formats

#include "sim/formats/images/pixel_map.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "sim/core/error.hpp"
#include "sim/formats/arrays/hdf5_table.hpp"
#include "sim/formats/arrays/matlab.hpp"
#include "sim/formats/arrays/npy.hpp"
#include "sim/formats/arrays/npz.hpp"
#include "sim/formats/images/tiff.hpp"
#include "sim/formats/text/cell.hpp"
#include "sim/formats/text/number_grid.hpp"
#include "sim/formats/unread_formats.hpp"
#include "sim/storage/hdf5_dataset.hpp"
#include "sim/storage/run_log.hpp"

namespace cortimap {
namespace {

bool holds_run(const hdf5::Reader& file) { return file.text_attribute("format") == run_format; }

/// The real part, and the imaginary part if there is one.
Arrays read_dataset(const DatasetPath& source, std::optional<Step> step) {
  if (source.dataset.empty()) {
    throw Error("{0}: is an HDF5 file; name the map in it, as {0}:/path/to/dataset", source.name());
  }
  if (!holds_run(hdf5::Reader(source.file))) return hdf5::Dataset(source).read_parts();
  const RunLog log(source.file);
  if (step) log.require_snapshot(*step);
  return {log.read(source.dataset.substr(1), step.value_or(log.steps().back()))};
}

/// Nothing for other formats.
std::optional<formats::OpenArray> open_numpy_or_tiff(const DatasetPath& source) {
  require_readable(source.file);
  if (formats::is_npz(source.file)) return formats::open_npz(source);
  if (!source.dataset.empty()) return {};
  if (formats::is_tiff(source.file)) return formats::open_tiff(source.file);
  if (!formats::is_npy(source.file) || !formats::unread_format_of(source.file).empty()) return {};
  const auto file = std::make_shared<formats::ByteReader>(source.file);
  formats::ElementBytes bytes(source.file,
                              [file](std::span<char> into) { return file->read(into); });
  bytes.total = file->size();
  return formats::open_npy_bytes(std::move(bytes));
}

Arrays read_parts(const DatasetPath& source, std::optional<Step> step) {
  if (formats::is_matlab(source.file)) return formats::read_matlab_parts(source);
  if (formats::is_hdf5(source.file)) return read_dataset(source, step);
  if (const auto open = open_numpy_or_tiff(source))
    return formats::read_binary_parts(open->bytes, open->array);
  formats::refuse_unread_format(source);
  return {formats::read_number_grid(source.file)};
}

std::vector<Index> shape_of(const Array& array) {
  std::vector<Index> shape(array.dimensions.size());
  std::ranges::transform(array.dimensions, shape.begin(), &Dimension::size);
  return shape;
}

formats::ElementType doubles() {
  return formats::element_type("f8", false).value_or(formats::ElementType{});
}

std::optional<formats::OpenArray> if_stack(std::optional<formats::OpenArray> open) {
  if (open) std::erase(open->array.shape, 1);
  return open && open->array.shape.size() > 2 ? open : std::nullopt;
}

/// MATLAB's large files are HDF5 files whose axes are reversed.
std::optional<formats::OpenArray> open_dataset(const DatasetPath& source) {
  const auto dataset = std::make_shared<const hdf5::Dataset>(source);
  formats::BinaryArray array{doubles(), dataset->shape(), formats::is_matlab(source.file)};
  if (array.shape.empty()) return {};
  const Index rows = array.shape.front();
  if (array.is_first_axis_fastest) std::ranges::reverse(array.shape);
  return formats::OpenArray{array, formats::bytes_of_rows(source.name(), dataset, 0, rows)};
}

}  // namespace

std::optional<formats::OpenArray> open_stack(const DatasetPath& source) {
  const bool is_hdf5 = formats::is_hdf5(source.file);
  if (is_hdf5 && !source.dataset.empty()) {
    if (holds_run(hdf5::Reader(source.file))) return {};
    return if_stack(open_dataset(source));
  }
  if (formats::is_matlab(source.file))
    return open_stack(std::make_shared<const Arrays>(formats::read_matlab_parts(source)),
                      source.name());
  return if_stack(open_numpy_or_tiff(source));
}

std::optional<formats::OpenArray> open_stack(std::shared_ptr<const Arrays> parts,
                                             const std::string& name) {
  const formats::BinaryArray array{
      .type = doubles(), .shape = shape_of(parts->front()), .parts = std::ssize(*parts)};
  if (array.shape.size() <= 2) return {};
  if (!std::holds_alternative<std::vector<double>>(parts->front().values))
    parts = std::make_shared<const Arrays>(Arrays{{.values = parts->front().numbers()}});
  const auto next = [parts, used = std::size_t{0}](std::span<char> into) mutable {
    std::memcpy(into.data(), &parts->front().as<double>()[used], into.size());
    used += into.size() / sizeof(double);
    return into.size();
  };
  return if_stack(formats::OpenArray{array, {name, next}});
}

PixelMap read_pixel_map(const DatasetPath& source, std::optional<Step> step) {
  return pixel_map_of(read_parts(source, step), source.name());
}

PixelMap pixel_map_of(const Arrays& parts, const std::string& name) {
  const std::vector<Index> shape = shape_of(parts.front());
  std::vector<Index> sides = shape;
  std::erase(sides, 1);
  if (sides.size() != 2 || std::ranges::min(sides) == 0) {
    throw Error("{}: has the shape ({}), but a map has rows and columns, at least 2 of each", name,
                fmt::join(shape, ", "));
  }
  const auto pixels_of = [&](const Array& part) {
    std::vector<double> numbers = part.numbers();
    std::ranges::replace_if(numbers, [](double number) { return std::isinf(number); }, undefined);
    const Index unfit = std::ranges::find_if_not(numbers, formats::fits_float) - numbers.begin();
    if (unfit < std::ssize(numbers)) {
      throw Error("{}: row {}, column {}: {} {}", name, unfit / sides[1] + 1, unfit % sides[1] + 1,
                  numbers[unfit], formats::unfit_number);
    }
    return std::vector<float>(numbers.begin(), numbers.end());
  };
  return {Matrix(sides[1], pixels_of(parts.front())),
          parts.size() > 1 ? pixels_of(parts.back()) : std::vector<float>{}, parts.front().units};
}

bool is_run_log(const DatasetPath& source) {
  return source.dataset.empty() && formats::is_hdf5(source.file) &&
         holds_run(hdf5::Reader(source.file));
}

}  // namespace cortimap

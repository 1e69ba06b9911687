#include "sim/formats/arrays/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <fstream>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/formats/text/cell.hpp"

namespace cortimap::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 1U << 20U;

[[noreturn]] void refuse_header(const Path& path) {
  throw Error("{}: has a damaged or truncated .npy header", path.string());
}

/// The header is a Python dictionary. Gives what follows a key.
std::string_view after_key(const Path& path, std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(fmt::format("'{}'", key)));
  if (colon == std::string_view::npos) refuse_header(path);
  return trim(header.substr(colon + 1));
}

std::vector<Index> parse_shape(const Path& path, std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) refuse_header(path);
  std::vector<Index> shape;
  for (const std::string& part : split(text.substr(1, close - 1), ',')) {
    const std::string_view digits = trim(part);
    if (digits.empty()) continue;
    Index size = -1;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    if (size < 0) refuse_header(path);
    shape.push_back(size);
  }
  return shape;
}

BinaryArray read_header(const ElementBytes& file) {
  const NpyHeader header(file);
  const std::string_view code = std::string_view(header.type).substr(header.type.empty() ? 0 : 1);
  std::string_view of_part = code;
  if (code == "c8") of_part = "f4";
  if (code == "c16") of_part = "f8";
  if (const auto type = element_type(of_part, header.has_foreign_byte_order()))
    return {*type, header.shape, header.is_first_axis_fastest, header.bytes,
            of_part == code ? 1 : 2};
  throw Error("{}: holds {}, not real numbers; save it with astype(float){}", file.path.string(),
              code.empty() ? "records" : "the type " + excerpt(header.type),
              code == "O" ? ", or labels with astype(str)" : "");
}

/// Gives the bytes of equal runs that lie at even steps through a file.
struct ByteRuns {
  std::shared_ptr<std::ifstream> file;
  Index next_start;
  Index length;
  Index step;
  Index left_in_run = 0;

  std::size_t operator()(std::span<char> bytes) {
    Index done = 0;
    while (done < std::ssize(bytes) && *file) {
      if (left_in_run == 0) {
        file->seekg(std::exchange(next_start, next_start + step));
        left_in_run = length;
      }
      file->read(&bytes[done], std::min(left_in_run, std::ssize(bytes) - done));
      done += file->gcount();
      left_in_run -= file->gcount();
    }
    return done;
  }
};

}  // namespace

NpyHeader::NpyHeader(const ElementBytes& file) {
  const Path& path = file.path;
  const auto read_exactly = [&](std::size_t count) {
    std::string piece(count, '\0');
    if (file.read(piece) < count) refuse_header(path);
    return piece;
  };
  const std::string start = read_exactly(magic.size() + 2);
  if (!start.starts_with(magic)) throw Error("{}: is not a NumPy .npy file", path.string());
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) {
    throw Error("{}: has .npy version {}, and only 1 to 3 are known", path.string(), version);
  }

  const std::string length_bytes = read_exactly(version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < length_bytes.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(length_bytes[i])} << (8 * i);
  }
  if (length > longest_header) refuse_header(path);
  std::string header = read_exactly(length);
  std::ranges::replace(header, '"', '\'');
  const std::string_view description = after_key(path, header, "descr");
  if (description.starts_with('\'')) type = description.substr(1, description.find('\'', 1) - 1);
  shape = parse_shape(path, after_key(path, header, "shape"));
  is_first_axis_fastest = after_key(path, header, "fortran_order").starts_with("True");
  bytes = start.size() + length_bytes.size() + length;
}

bool NpyHeader::has_foreign_byte_order() const {
  return type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
}

ArrayFile open_npy(const Path& path) {
  ByteReader file(path);
  const BinaryArray array = read_header(file);
  std::vector<Column> columns = columns_of(file, array);
  // In Fortran's order each column has a run of its own, which should not be short.
  const Index width = std::ssize(columns);
  const Index row_bytes = array.type.bytes * (array.is_first_axis_fastest ? 1 : width);
  const Index values_per_read = array.is_first_axis_fastest ? 1 << 21 : 1 << 18;
  return {path, array, std::move(columns), values_per_read, [=](Index first, Index count) {
            return ElementBytes(path,
                                ByteRuns{std::make_shared<std::ifstream>(path, std::ios::binary),
                                         static_cast<Index>(array.header_bytes) + first * row_bytes,
                                         count * row_bytes, array.shape.front() * row_bytes});
          }};
}

bool is_npy(const Path& path) {
  return first_bytes(path).starts_with(magic) || unpacked_extension(path) == ".npy";
}

Table read_npy(const Path& path, const ColumnChoice& choice) {
  ByteReader reader(path);
  const ElementBytes file(reader);
  return read_binary_array(file, read_header(file), choice);
}

OpenArray open_npy_bytes(ElementBytes file) { return {read_header(file), std::move(file)}; }

StoredMap read_npy_map(const Path& path) {
  ByteReader file(path);
  const BinaryArray array = read_header(file);
  Table units = read_binary_array(file, array, {.keeps_given = true});
  StoredMap map{.weights = std::move(units.values), .given = std::move(units.given)};
  // A plain list of units may belong to a lattice of any shape.
  if (array.shape.size() <= 2) return map;
  map.weights = {array.shape.back(), std::move(map.weights.values)};
  map.shape = {array.shape.begin(), array.shape.end() - 1};
  return map;
}

}  // namespace cortimap::formats

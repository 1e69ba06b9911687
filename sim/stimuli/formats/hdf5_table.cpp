#include "sim/stimuli/formats/hdf5_table.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "sim/core/error.hpp"
#include "sim/storage/hdf5_reader.hpp"

namespace cortimap::formats {
namespace {

constexpr Index values_per_fetch = 1 << 21;

/// Gives some rows of a dataset as bytes. It fetches a few megabytes at a time, so that the table
/// is all the memory that reading takes.
struct DatasetBytes {
  std::shared_ptr<const hdf5::Reader> file;
  std::string dataset;
  Index width;
  Index next_row;
  Index end_row;
  std::vector<double> fetched{};
  std::size_t used = 0;

  std::size_t operator()(std::span<char> bytes) {
    for (std::span<char> left = bytes; !left.empty();) {
      if (used == fetched.size()) {
        const Index count = std::min(end_row - next_row, divide_up(values_per_fetch, width));
        fetched = file->read_rows(dataset, next_row, count);
        next_row += count;
        used = 0;
      }
      const std::size_t count = std::min(left.size() / sizeof(double), fetched.size() - used);
      std::memcpy(left.data(), &fetched[used], count * sizeof(double));
      left = left.subspan(count * sizeof(double));
      used += count;
    }
    return bytes.size();
  }
};

}  // namespace

bool is_hdf5(const Path& path) {
  if (first_bytes(path).starts_with("\x89HDF")) return true;
  // A block of 512, 1024, 2048... bytes may come first, as in every file of MATLAB's.
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  std::ifstream file(path, std::ios::binary);
  std::string found(signature.size(), ' ');
  for (std::streamoff at = 512; file.seekg(at).read(found.data(), std::ssize(found)); at *= 2) {
    if (found == signature) return true;
  }
  return false;
}

ArrayFile open_hdf5_table(const Path& path) {
  const DatasetPath source(path);
  const auto file = std::make_shared<const hdf5::Reader>(source.file);
  if (source.dataset.empty())
    throw Error("{0}: is an HDF5 file; name its dataset, as {0}:/data", path.string());
  const BinaryArray array{element_type("f8", false).value_or(ElementType{}),
                          file->shape_of(source.dataset)};
  std::vector<Column> columns = columns_of({path, {}}, array);
  const Index width = std::ssize(columns);
  return {path, array, std::move(columns), values_per_fetch, [=](Index first, Index count) {
            return ElementBytes(path,
                                DatasetBytes{file, source.dataset, width, first, first + count});
          }};
}

Table read_hdf5_table(const Path& path, const ColumnChoice& choice) {
  const ArrayFile file = open_hdf5_table(path);
  return file.read(0, file.rows(), select_columns(path, file.columns, choice));
}

}  // namespace cortimap::formats

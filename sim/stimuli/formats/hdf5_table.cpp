#include "sim/stimuli/formats/hdf5_table.hpp"

#include <algorithm>
#include <cstring>

#include "sim/core/error.hpp"
#include "sim/stimuli/formats/binary_array.hpp"
#include "sim/storage/hdf5_reader.hpp"

namespace cortimap::formats {

Table read_hdf5_table(const Path& path, const ColumnChoice& choice) {
  const DatasetPath source(path);
  const hdf5::Reader file(source.file);
  if (source.dataset.empty())
    throw Error("{0}: is an HDF5 file; name its dataset, as {0}:/data", path.string());
  const BinaryArray array{element_type("f8", false).value_or(ElementType{}),
                          file.shape_of(source.dataset)};

  // Rows are fetched a few megabytes at a time, so that the table is all the memory that this
  // takes.
  std::vector<double> fetched;
  std::size_t used = 0;
  Index next_row = 0;
  const auto read = [&](std::span<char> bytes) {
    for (std::span<char> left = bytes; !left.empty();) {
      if (used == fetched.size()) {
        Index width = 1;
        for (const Index size : std::span(array.shape).subspan(1)) width *= size;
        const Index count = std::min(array.shape[0] - next_row, divide_up(1 << 21, width));
        fetched = file.read_rows(source.dataset, next_row, count);
        next_row += count;
        used = 0;
      }
      const std::size_t count = std::min(left.size() / sizeof(double), fetched.size() - used);
      std::memcpy(left.data(), &fetched[used], count * sizeof(double));
      left = left.subspan(count * sizeof(double));
      used += count;
    }
    return bytes.size();
  };
  return read_binary_array({path, read}, array, choice);
}

}  // namespace cortimap::formats

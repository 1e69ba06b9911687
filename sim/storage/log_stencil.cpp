#include "sim/storage/log_stencil.hpp"

#include <cstring>

#include "sim/storage/hdf5_reader.hpp"

namespace cortimap {

LogStencil::LogStencil(const Path& log, std::string layout, const Arrays& arrays) {
  constexpr std::uintmax_t largest = 8'000'000;  // bytes
  if (file_size(log) > largest) return;
  const hdf5::Reader file(log);
  for (const Array& array : arrays) {
    const std::optional<Index> offset = file.offset_of(array.name);
    if (!offset) return;
    offsets_.push_back(*offset);
  }
  bytes_ = read_file(log);
  layout_ = std::move(layout);
}

std::string LogStencil::filled(const Arrays& arrays) const {
  std::string bytes = bytes_;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    std::visit(
        [&]<class Element>(const std::vector<Element>& values) {
          if constexpr (std::is_arithmetic_v<Element>) {
            std::memcpy(&bytes[offsets_[i]], values.data(), values.size() * sizeof(Element));
          }
        },
        arrays[i].values);
  }
  return bytes;
}

}  // namespace cortimap

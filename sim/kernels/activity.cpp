#include "sim/kernels/activity.hpp"

#include "sim/kernels/tiling.hpp"

namespace cortimap {

Activity::Activity(const SheetGeometry& sheet)
    : size(sheet.size),
      width(sheet.is_periodic ? 2 * size : size),
      values(sheet.units()),
      starts(size * (width + 1)),
      columns(size * width + tile_size),  // kernels read whole vectors
      strengths(columns.size()) {}

void Activity::publish() {
  std::int32_t count = 0;
  std::int32_t* start = starts.data();
  for (Index row = 0; row < size; ++row) {
    for (Index copy = 0; copy < width; copy += size) {
      for (Index column = 0; column < size; ++column) {
        const float value = values[row * size + column];
        *start++ = count;
        columns[count] = static_cast<std::int32_t>(copy + column);
        strengths[count] = value;
        count += value != 0 ? 1 : 0;
      }
    }
    *start++ = count;
  }
}

}  // namespace cortimap

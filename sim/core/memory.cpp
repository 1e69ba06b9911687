#include "sim/core/memory.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace cortimap {

namespace {

/// The first number in a file of the kernel's, where there is one.
double number_in(const Path& path, double otherwise) {
  double number = 0;
  return std::ifstream(path) >> number ? number : otherwise;
}

}  // namespace

double memory_limit_of_groups(const Path& membership, const Path& mount) {
  double bytes = INFINITY;
  std::ifstream lines(membership);
  // Each is NUMBER:CONTROLLERS:GROUP, and version 2 names no controller.
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const bool is_version_2 = fields[1].empty();
    if (!is_version_2 && std::ranges::count(split(fields[1], ','), "memory") == 0) continue;
    const char* name = is_version_2 ? "memory.max" : "memory.limit_in_bytes";
    Path folder = mount / fields[1];
    bytes = std::min(bytes, number_in(folder / name, bytes));
    for (const Path& part : Path(join({fields.begin() + 2, fields.end()}, ":")).relative_path()) {
      folder /= part;
      bytes = std::min(bytes, number_in(folder / name, bytes));
    }
  }
  return bytes;
}

double available_memory(std::ptrdiff_t processes) {
  static const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  static const double granted =
      std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes,
               memory_limit_of_groups("/proc/self/cgroup", "/sys/fs/cgroup"));
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const double mapped =
      limit.rlim_cur == RLIM_INFINITY ? 0 : number_in("/proc/self/statm", 0) * page_bytes;
  return std::min(granted / static_cast<double>(processes),
                  static_cast<double>(limit.rlim_cur) - mapped);
}

void require_memory(double bytes, std::string_view what) {
  constexpr double negligible = 1e6;
  if (bytes < negligible) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw Error("{} needs about {} GB of memory, and there are {} GB", what, rounded(bytes / 1e9),
              rounded(std::max(0.0, available) / 1e9));
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1U << 21U;
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace cortimap

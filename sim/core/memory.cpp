#include "sim/core/memory.hpp"

#include <algorithm>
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
double number_in(const std::string& path, double otherwise) {
  double number = 0;
  return std::ifstream(path) >> number ? number : otherwise;
}

/// That of the machine, or less in a container or a cluster's job.
double granted_memory(double page_bytes) {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes;
  std::string line;
  std::getline(std::ifstream("/proc/self/cgroup"), line);
  for (std::string group = line.starts_with("0::") ? line.substr(3) : "/"; !group.empty();
       group.erase(group.rfind('/')))
    bytes = std::min(bytes, number_in("/sys/fs/cgroup" + group + "/memory.max", bytes));
  return std::min(bytes, number_in("/sys/fs/cgroup/memory.max", bytes));
}

}  // namespace

double available_memory(std::ptrdiff_t processes) {
  static const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  static const double granted = granted_memory(page_bytes);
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

#include "sim/core/memory.hpp"

#include <algorithm>
#include <memory>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "sim/core/error.hpp"

namespace cortimap {

void require_memory(double bytes, std::string_view what) {
  static const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const double available = std::min(installed, static_cast<double>(limit.rlim_cur));
  if (bytes <= available) return;
  throw Error("{} needs about {:.3g} GB of memory, and there are {:.3g} GB", what, bytes / 1e9,
              available / 1e9);
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 1U << 21U;
  if (std::align(page, page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace cortimap

#include "sim/core/installation.hpp"

#include <dlfcn.h>

namespace cortimap {

Path shipped_folder() {
  static const char within_the_library = 0;
  Dl_info library{};
  dladdr(&within_the_library, &library);
  return canonical(Path(library.dli_fname)).parent_path() / CORTIMAP_SHIPPED;
}

}  // namespace cortimap

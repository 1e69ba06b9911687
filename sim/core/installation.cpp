#include "sim/core/installation.hpp"

#include <dlfcn.h>

namespace cortimap {

Path library_path() {
  static const char within_the_library = 0;
  Dl_info library{};
  dladdr(&within_the_library, &library);
  return canonical(Path(library.dli_fname));
}

Path shipped_folder() { return library_path().parent_path() / CORTIMAP_SHIPPED; }

}  // namespace cortimap

#include "sim/storage/hdf5.hpp"

#include <array>

#include <hdf5.h>

namespace cortimap::hdf5 {

Handle::~Handle() {
  if (id_ < 0) return;
  const auto inside = enter_library();
  H5Idec_ref(id_);
}

std::unique_lock<std::recursive_mutex> enter_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  thread_local bool prepared = false;
  if (!std::exchange(prepared, true)) {
    H5dont_atexit();  // after a failed write, the library's own clean-up crashes
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  return lock;
}

std::string last_failure() {
  std::string cause = "an HDF5 call failed";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  // A failed system call is quoted among offsets and addresses.
  const std::string_view marker = "error message = '";
  if (const std::size_t at = cause.find(marker); at != std::string::npos) {
    cause.erase(0, at + marker.size());
    return cause.substr(0, cause.find('\''));
  }
  return cause.substr(0, cause.find(':'));
}

Handle type_of(const Array::Values& values) {
  const std::array types{H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT64, H5T_C_S1};
  Handle type(H5Tcopy(types.at(values.index())));
  if (std::holds_alternative<std::vector<std::string>>(values)) {
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
  }
  return type;
}

}  // namespace cortimap::hdf5

#pragma once

#include <mutex>
#include <string>
#include <utility>

#include "sim/core/array.hpp"

/// What the HDF5 reader and writer share.
namespace cortimap::hdf5 {

/// Owns one reference to an HDF5 object.
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator std::int64_t() const { return id_; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_ = -1;
};

/// Hold this around calls into the library, which may not have been built thread-safe.
[[nodiscard]] std::unique_lock<std::recursive_mutex> enter_library();

/// Why the last call failed, in a few words.
std::string last_failure();

/// The type that holds these values in memory and in files.
Handle type_of(const Array::Values& values);

}  // namespace cortimap::hdf5

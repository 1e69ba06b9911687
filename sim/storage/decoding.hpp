#pragma once

#include <atomic>

#include "sim/core/files.hpp"

namespace cortimap::hdf5 {

/// Marks a short call into HDF5 that decodes texts or links. The format has no checksum on texts,
/// and the library crashes or loops on some damage, so a program may watch these calls to say which
/// file it was.
class Decoding {
 public:
  explicit Decoding(const Path& path) : outer_(file.exchange(path.c_str())) { seconds = 0; }
  ~Decoding() { file = outer_; }
  Decoding(const Decoding&) = delete;
  Decoding& operator=(const Decoding&) = delete;

  // Safe to read in a signal handler.
  static inline thread_local std::atomic<const char*> file = nullptr;  ///< null between calls
  /// For a watcher to count; 0 at each call.
  static inline thread_local std::atomic<int> seconds = 0;

 private:
  const char* outer_;
};

}  // namespace cortimap::hdf5

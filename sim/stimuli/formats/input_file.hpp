#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <zlib.h>

#include "sim/core/files.hpp"

namespace cortimap::formats {

/// The bytes of a file, unpacked if it is gzipped.
class InputFile {
 public:
  explicit InputFile(Path path);

  const Path& path() const { return path_; }

  /// Gives the number of bytes read, which is less than asked only at the end.
  std::size_t read(std::span<char> bytes);
  std::string read(std::size_t count);
  /// The length of the whole. A gzipped file is unpacked to find it, as its own count may be wrong.
  std::uintmax_t size() const;

 private:
  Path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// Enough of a file's start to tell its format.
std::string first_bytes(const Path& path);
/// In lower case, with its dot, looking through ".gz".
std::string unpacked_extension(const Path& path);

}  // namespace cortimap::formats

#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include <unistd.h>

#include "sim/core/files.hpp"
#include "tests/support/catch.hpp"

namespace cortimap::testing {

/// A folder that is removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "cortimap-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  Path operator/(const std::string& name) const { return path_ / name; }

  Path write(const std::string& name, std::string_view contents) const {
    write_file(path_ / name, contents);
    return path_ / name;
  }

 private:
  Path path_;
};

/// A file of the outside data that may not ship with the project. Where the data are absent, says
/// that the test is skipped and gives nothing.
inline std::optional<Path> reference_file(const std::string& name) {
  const char* folder = std::getenv("CORTIMAP_REFERENCE_DATA");
  if (folder != nullptr) return Path(folder) / name;
  WARN("skipped: CORTIMAP_REFERENCE_DATA is not set, so " << name << " is absent");
  return {};
}

}  // namespace cortimap::testing

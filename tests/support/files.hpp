#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "sim/core/files.hpp"
#include "tests/support/catch.hpp"

namespace cortimap::testing {

struct ScratchFolder : TemporaryFolder {
  Path write(const std::string& name, std::string_view contents) const {
    write_file(*this / name, contents);
    return *this / name;
  }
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

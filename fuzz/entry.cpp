// What libFuzzer calls. CORTIMAP_PARSER names the parser; see scripts/fuzz.

#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const parser = std::getenv("CORTIMAP_PARSER");
  cortimap::fuzz::parses(parser != nullptr ? parser : "delimited",
                         {reinterpret_cast<const char*>(bytes), size});
  return 0;
}

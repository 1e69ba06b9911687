#include "fuzz/parsers.hpp"
#include "tests/support/files.hpp"

namespace cortimap {

// A seed named bad_* was found by fuzzing or by hand, and must be refused. The others must be read.
TEST_CASE("each parser reads its good seeds and refuses its bad ones") {
  for (const std::string& parser : fuzz::parser_names()) {
    const std::vector<Path> seeds = files_under(Path(CORTIMAP_FUZZ_SEEDS) / parser);
    CHECK_FALSE(seeds.empty());
    for (const Path& seed : seeds) {
      CAPTURE(seed.string());
      CHECK(fuzz::parses(parser, read_file(seed)) != seed.filename().string().starts_with("bad_"));
    }
  }
}

}  // namespace cortimap

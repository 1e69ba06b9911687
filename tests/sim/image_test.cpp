#include "sim/formats/images/image.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace cortimap {

TEST_CASE("PGM images are read in both forms, and resampling keeps their brightness") {
  const testing::ScratchFolder folder;
  const Matrix expected(3, std::vector<float>{0, 0.5, 1, 1, 1, 0.25});
  CHECK(read_image(folder.write("a.pgm", "P2\n# a comment\n3 2\n4\n0 2 4\n4 4 1\n")) == expected);
  CHECK(read_image(folder.write("b.pgm", std::string_view("P5 3 2 4\n\0\2\4\4\4\1", 15))) ==
        expected);
  CHECK_THROWS_WITH(read_image(folder.write("c.pgm", "P5 90000 90000 255\nab")),
                    CONTAINS("fewer than"));
  CHECK(resampled(expected, 1, 1).values[0] == Approx(0.625));
}

}  // namespace cortimap

#include "sim/stimuli/random_dots.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace cortimap {
namespace {

constexpr auto dots_of_byte = [] {
  std::array<std::array<float, 8>, 256> dots{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 0; bit < 8; ++bit) dots[byte][bit] = static_cast<float>(byte >> bit & 1U);
  }
  return dots;
}();

}  // namespace

RandomDots::RandomDots(Index rows, Index columns, double blur)
    : blur_(blur), dots_(rows + 2 * blur_.margin(), columns + 2 * blur_.margin()) {}

void RandomDots::draw(RandomStream& random, std::span<float> image) {
  std::uint64_t bits = 0;
  const std::size_t count = dots_.values.size();
  for (std::size_t i = 0; i < count; i += 8, bits >>= 8U) {
    if (i % 64 == 0) bits = random.bits();
    const auto& eight = dots_of_byte[bits & 255U];
    if (i + 8 <= count) {
      std::memcpy(&dots_.values[i], eight.data(), sizeof eight);
    } else {
      std::copy_n(eight.begin(), count - i, &dots_.values[i]);
    }
  }
  blur_.apply(dots_, image);
}

}  // namespace cortimap

// Prints the GFLOP/s of one core on single-precision multiply-adds that wait for nothing.

#include <algorithm>
#include <array>
#include <cstdio>

#include "sim/core/stopwatch.hpp"

int main(int argc, char** /*argv*/) {
#ifdef __AVX512F__
  constexpr int lanes = 16;
#else
  constexpr int lanes = 8;
#endif
  constexpr int count = 12 * lanes;
  constexpr int rounds = 50'000'000;
  const float factor = 0.5F * static_cast<float>(argc);  // unknown to the compiler
  std::array<float, count> sums{};
  for (int i = 0; i < count; ++i) sums[i] = static_cast<float>(i);
  double least = 1e9;
  for (int trial = 0; trial < 5; ++trial) {
    const cortimap::Stopwatch stopwatch;
    for (int round = 0; round < rounds; ++round) {
      for (float& sum : sums) sum = sum * factor + 1;
    }
    least = std::min(least, stopwatch.seconds());
  }
  std::printf("%.1f\n", 2.0 * count * rounds / least / 1e9);
  return std::ranges::min(sums) > 0 ? 0 : 1;
}

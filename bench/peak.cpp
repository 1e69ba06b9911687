// Prints the GFLOP/s of one core on single-precision multiply-adds that wait for nothing.

#include <algorithm>
#include <cstdio>

#include "sim/core/stopwatch.hpp"

#ifdef __AVX512F__
constexpr int lanes = 16;
constexpr int count = 24;
#else
constexpr int lanes = 8;
constexpr int count = 12;
#endif
using Vector = float __attribute__((vector_size(lanes * sizeof(float))));

int main(int argc, char** /*argv*/) {
  constexpr int rounds = 20'000'000;
  const Vector factor = Vector{} + 0.5F * static_cast<float>(argc);  // unknown to the compiler
  Vector total{};
  double least = 1e9;
  for (int trial = 0; trial < 10; ++trial) {
    Vector sums[count];  // NOLINT(modernize-avoid-c-arrays): templates drop a vector's attributes
#pragma GCC unroll 24
    for (int i = 0; i < count; ++i) sums[i] = factor + static_cast<float>(i + trial);
    const cortimap::Stopwatch stopwatch;
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
      for (Vector& sum : sums) sum = sum * factor + 1;
    }
#pragma GCC unroll 24
    for (const Vector& sum : sums) total += sum;
    if (total[0] < 0) return 1;  // the sums must be ready before the clock is read
    least = std::min(least, stopwatch.seconds());
  }
  std::printf("%.1f\n", 2.0 * count * lanes * rounds / least / 1e9);
}

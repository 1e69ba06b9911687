// Included by every file of kernels, once for each instruction set, so it has no ordinary guard.
// Before it come "sim/kernels/targets.hpp", HWY_TARGET_INCLUDE and <hwy/foreach_target.h>.
#if defined(CORTIMAP_SIMD) == defined(HWY_TARGET_TOGGLE)
#ifdef CORTIMAP_SIMD
#undef CORTIMAP_SIMD
#else
#define CORTIMAP_SIMD
#endif

#include <hwy/highway.h>

#include "sim/kernels/tiling.hpp"

HWY_BEFORE_NAMESPACE();
namespace cortimap::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A tile is one vector on the widest processors, and several parts on others.
using Floats = hn::CappedTag<float, tile_size>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr Index lanes = hn::MaxLanes(floats);

HWY_INLINE Vector load(const float* from) { return hn::LoadU(floats, from); }
HWY_INLINE void store(Vector vector, float* to) { hn::StoreU(vector, floats, to); }
HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE float sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(floats, vector)); }
HWY_INLINE float min_of(Vector vector) { return hn::GetLane(hn::MinOfLanes(floats, vector)); }

/// A difference taken the short way round a circle.
HWY_INLINE Vector wrapped(Vector difference, float period) {
  return hn::NegMulAdd(hn::Round(hn::Mul(difference, all(1 / period))), all(period), difference);
}

}  // namespace cortimap::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#include "fibra/expression/running/block_kernels.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "running/block_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/cache_control.h>
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fibra::expression::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<decltype(kTag)>;

template <Vector (*Operation)(Vector, Vector)>
void combine(const double* a, const double* b, std::size_t count, double* out) {
  std::size_t k = 0;
  for (; k + kLanes <= count; k += kLanes)
    hn::StoreU(Operation(hn::LoadU(kTag, a + k), hn::LoadU(kTag, b + k)), kTag, out + k);
  const std::size_t rest = count - k;
  if (rest == 0) return;
  hn::StoreN(Operation(hn::LoadN(kTag, a + k, rest), hn::LoadN(kTag, b + k, rest)), kTag, out + k,
             rest);
}

HWY_INLINE Vector plus(Vector a, Vector b) { return hn::Add(a, b); }

HWY_INLINE Vector times(Vector a, Vector b) {
  const Vector zero = hn::Zero(kTag);
  return hn::IfThenZeroElse(hn::Or(hn::Eq(a, zero), hn::Eq(b, zero)), hn::Mul(a, b));
}

HWY_INLINE Vector over(Vector a, Vector b) {
  const Vector zero = hn::Zero(kTag);
  return hn::IfThenZeroElse(hn::Eq(a, zero), hn::Div(a, hn::Add(b, zero)));
}

HWY_INLINE Vector magnitude(Vector a, Vector /*unused*/) { return hn::Abs(a); }
HWY_INLINE Vector root(Vector a, Vector /*unused*/) { return hn::Sqrt(a); }

/// Highway's logarithms hold only between their pole and infinity.
HWY_INLINE Vector withEnds(Vector a, double pole, Vector within) {
  const Vector infinity = hn::Inf(kTag);
  const Vector ends = hn::IfThenElse(hn::Eq(a, hn::Set(kTag, pole)), hn::Neg(infinity),
                                     hn::IfThenElse(hn::Eq(a, infinity), a, hn::NaN(kTag)));
  return hn::IfThenElse(hn::And(hn::Gt(a, hn::Set(kTag, pole)), hn::Lt(a, infinity)), within, ends);
}

HWY_INLINE Vector logarithm(Vector a, Vector /*unused*/) {
  return withEnds(a, 0, hn::Log(kTag, a));
}

/// log(1 + a) · a / ((1 + a) − 1) makes up for the rounding of 1 + a.
HWY_INLINE Vector logarithmOfOnePlus(Vector a, Vector /*unused*/) {
  const Vector one = hn::Set(kTag, 1);
  const Vector sum = hn::Add(one, a);
  const Vector corrected = hn::Mul(hn::Log(kTag, sum), hn::Div(a, hn::Sub(sum, one)));
  return withEnds(a, -1, hn::IfThenElse(hn::Eq(sum, one), a, corrected));
}

/// Highway's holds only where the result is far from overflow and underflow.
HWY_INLINE Vector exponential(Vector a, Vector /*unused*/) {
  if (hn::AllTrue(kTag, hn::Lt(hn::Abs(a), hn::Set(kTag, 700)))) return hn::Exp(kTag, a);
  double lanes[kLanes];
  hn::StoreU(a, kTag, lanes);
  for (double& lane : lanes) lane = std::exp(lane);
  return hn::LoadU(kTag, lanes);
}

void apply(Function function, const double* a, std::size_t count, double* out) {
  constexpr BlockKernels::Binary kFunctions[] = {&combine<magnitude>, &combine<root>,
                                                 &combine<exponential>, &combine<logarithm>,
                                                 &combine<logarithmOfOnePlus>};
  kFunctions[static_cast<std::size_t>(function)](a, a, count, out);
}

double sum(const double* a, std::size_t count) {
  Vector even = hn::Zero(kTag);
  Vector odd = even;
  std::size_t k = 0;
  for (; k + 2 * kLanes <= count; k += 2 * kLanes) {
    even = hn::Add(even, hn::LoadU(kTag, a + k));
    odd = hn::Add(odd, hn::LoadU(kTag, a + k + kLanes));
  }
  for (; k < count; k += kLanes) even = hn::Add(even, hn::LoadN(kTag, a + k, count - k));
  return hn::ReduceSum(kTag, hn::Add(even, odd));
}

/// `Count` is that of the factors, or 0 for any.
template <std::size_t Count>
void dotsOf(std::span<const Rows> all, std::size_t width, std::size_t count, double* out) {
  constexpr std::size_t kAhead = 8;
  constexpr std::size_t kLineValues = 8;
  const std::span<const Rows, Count == 0 ? std::dynamic_extent : Count> factors(all);
  for (std::size_t cell = 0; cell < count; ++cell) {
    for (const Rows& rows : factors) {
      if (!rows.prefetch || cell + kAhead >= count) continue;
      for (std::size_t k = 0; k < std::min<std::size_t>(width, 64); k += kLineValues)
        hwy::Prefetch(rows.values + rows.starts[cell + kAhead] + k);
    }
    Vector total = hn::Zero(kTag);
    std::size_t k = 0;
    for (; k + kLanes <= width; k += kLanes) {
      Vector term = hn::LoadU(kTag, factors[0].values + factors[0].starts[cell] + k);
      for (const Rows& rows : factors.subspan(1))
        term = hn::Mul(term, hn::LoadU(kTag, rows.values + rows.starts[cell] + k));
      total = hn::Add(total, term);
    }
    if (k < width) {
      Vector term = hn::Set(kTag, 1);
      for (const Rows& rows : factors)
        term = hn::Mul(term, hn::LoadN(kTag, rows.values + rows.starts[cell] + k, width - k));
      total = hn::Add(total, term);
    }
    out[cell] = hn::ReduceSum(kTag, total);
  }
}

void dots(std::span<const Rows> factors, std::size_t width, std::size_t count, double* out) {
  (factors.size() == 2 ? dotsOf<2> : dotsOf<0>)(factors, width, count, out);
}

BlockKernels bestBlockKernels() {
  return {&combine<plus>, &combine<times>, &combine<over>, &apply, &sum, &dots};
}

}  // namespace
}  // namespace fibra::expression::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fibra::expression {

HWY_EXPORT(bestBlockKernels);

BlockKernels blockKernels() { return HWY_DYNAMIC_DISPATCH(bestBlockKernels)(); }

}  // namespace fibra::expression
#endif

#pragma once

#include "fibra/compute/multiplier.hpp"

/// Each of these runs a product on two multipliers, the trusted one in FP64 and without the memory
/// limit. It throws an `Error` if they disagree beyond rounding, and returns the candidate's plan.
namespace fibra {

/// max |actual − expected| over max |expected|, both taken over the finite values. Infinite if
/// sizes differ, or unless NaNs and infinities stand in the same places. The divisor is at least
/// `leastScale`.
double productDifference(std::span<const double> actual, std::span<const double> expected,
                         double leastScale = 0);
/// How large that difference may be from rounding alone.
double productTolerance(Precision precision);

/// The checks of SpMM and SDDMM use the prepared matrix twice, the second time with other dense
/// operands.
MemoryPlan compareSpmm(const Multiplier& candidate, const Multiplier& trusted, const SparseView& a,
                       const Matrix& b, const ProductSetup& setup);
MemoryPlan compareSddmm(const Multiplier& candidate, const Multiplier& trusted, const SparseView& s,
                        const Matrix& x, const Matrix& y, const ProductSetup& setup);
MemoryPlan compareSpgemm(const Multiplier& candidate, const Multiplier& trusted,
                         const SparseView& a, const SparseView& b, const ProductSetup& setup);
/// Checks a masked product, and throws unless the result is exactly 0 wherever the trusted one is.
MemoryPlan compareMasked(const Multiplier& candidate, const Multiplier& trusted,
                         const SparseView& mask, const SparseView& x, const SparseView& y,
                         const ProductSetup& setup);
MemoryPlan compareDense(const Multiplier& candidate, const Multiplier& trusted, const Matrix& a,
                        bool transposeA, const Matrix& b, const ProductSetup& setup);

}  // namespace fibra

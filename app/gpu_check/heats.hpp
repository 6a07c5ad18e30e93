#pragma once

#include "fibra/gpu_check/race.hpp"

/// Each function computes a product on the CPU, and runs its heats in each precision. Widths are
/// multiples of four, so that Fibra and the libraries share their dense operands.
namespace fibra::gpu {

/// `transposeOfA`, if given, lets cuSPARSE also multiply by its transpose.
void raceSpmm(Race& race, const std::string& input, const std::string& product, const SparseView& a,
              const SparseView* transposeOfA, DenseView b);
void raceSddmm(Race& race, const std::string& input, const SparseView& pattern, DenseView x,
               DenseView y);
void raceSpgemm(Race& race, const std::string& input, const SparseView& a, const SparseView& b);
/// A ∘ (A · Aᵀ), for a square A. cuSPARSE has no such product.
void raceMasked(Race& race, const std::string& input, const SparseView& a);
void raceDense(Race& race, DenseView a, bool transposeA, DenseView b);

}  // namespace fibra::gpu

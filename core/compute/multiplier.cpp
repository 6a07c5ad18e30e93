#include "fibra/compute/multiplier.hpp"

#include <array>

#include "fibra/compute/kept_arrays.hpp"

namespace fibra {

std::string_view nameOf(Kernel kernel) {
  constexpr std::array kNames{"MTTKRP", "SpMM",  "SDDMM", "SpGEMM",
                              "TSM2",   "TSM2L", "Gram",  "Dense product"};
  return kNames.at(static_cast<std::size_t>(kernel));
}

ProductSizes denseSizes(std::uint64_t aRows, std::uint64_t aColumns, bool transposeA,
                        std::uint64_t bColumns) {
  ProductSizes sizes{Kernel::Dense, transposeA ? aColumns : aRows, transposeA ? aRows : aColumns,
                     bColumns};
  if (aColumns <= kTinyWidth && bColumns <= kTinyWidth) {
    sizes.kernel = transposeA ? Kernel::Gram : Kernel::Tsm2L;
  } else if (!transposeA && bColumns <= kThinWidth) {
    sizes.kernel = Kernel::Tsm2;
  }
  return sizes;
}

MemoryPlan Multiplier::planMasked(const ProductSizes& /*sizes*/, std::uint64_t /*maskEntries*/,
                                  const ProductSetup& /*setup*/) const {
  throw DoesNotFit("This device has no kernel for a masked SpGEMM.");
}

MemoryPlan Multiplier::multiplyMasked(const SparseView& /*mask*/, const SparseView& /*x*/,
                                      const SparseView& /*y*/, std::span<double> /*out*/,
                                      const ProductSetup& setup, const Job& /*job*/) const {
  return Multiplier::planMasked({}, 0, setup);
}

std::unique_ptr<KeptArrays> Multiplier::keptArrays(const ProductSetup& /*setup*/,
                                                   Trace* /*trace*/) const {
  return nullptr;
}

}  // namespace fibra

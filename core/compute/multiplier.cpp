#include "fibra/compute/multiplier.hpp"

#include <array>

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

}  // namespace fibra

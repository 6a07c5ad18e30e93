#pragma once

#include <span>
#include <string>

#include <vector>

#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/operand.hpp"
#include "fibra/operations/parameter.hpp"

namespace fibra {

enum class ProductKind {
  Multiply,  ///< A · B. For a tensor A: times the vector or matrix B along a mode.
  Sddmm,     ///< S ∘ (X · Yᵀ), at the entries of S.
};

/// As recipes and the command line have it: "multiply", "sddmm".
std::string_view keyOf(ProductKind kind);
/// The inverse. Any key but that of an SDDMM gives `Multiply`.
ProductKind productKindOf(std::string_view key);

/// Multiply: transpose-a, transpose-b, mode (from 1; B's rows run along it; the last unless set).
/// Sddmm: none of its own. Both: device, precision, threads, memory-limit.
Parameters productParameters(ProductKind kind);

struct ProductEstimate {
  Shape shape;  ///< Of the result.
  bool dense = false;
  std::uint64_t entries = 0;
  std::uint64_t resultBytes = 0;
  std::string kernel;  ///< "SpMM"
  std::string reason;  ///< Why that kernel, as a phrase: "sparse times dense".
  BackendPtr backend;
  std::string device;  ///< The back end's description, with the threads asked for.
  MemoryPlan memory;
  std::vector<std::string> warnings;
  Kernel method = Kernel::Spmm;
  DeviceReason deviceReason{};
};

/// Checks a product of A and B, or of S, X and Y, and throws what `runProduct` would: shapes that
/// do not match, or a result that cannot fit. A sparse result's entries are counted, which loads
/// the data and can take seconds. May open the GPU.
ProductEstimate estimateProduct(ProductKind kind, std::span<const Operand> operands,
                                const Arguments& arguments, const Devices& devices,
                                const Job& job = {});

/// Returns the result as a data set with a profile, beneath the first operand that is an item.
Item runProduct(ProductKind kind, std::span<const Operand> operands, const Arguments& arguments,
                const Devices& devices, const Job& job = {});

}  // namespace fibra

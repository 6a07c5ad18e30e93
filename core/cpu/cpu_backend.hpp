#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra {

/// How the CPU back end stores a tensor for MTTKRP.
enum class CpuLayout {
  Automatic,  ///< The cheapest that fits in memory.
  Split,      ///< A sparse matrix between two groups of modes; two passes serve all modes.
  Sorted,     ///< One copy for each mode, sorted by that mode.
  Dense,      ///< An array, without indices. It needs an entry in at least one cell of 16.
  Lean,       ///< No copy: the tensor's own arrays.
};

/// The tuned back end. It picks its instruction set at run time, uses the threads that
/// `withThreads` allows, and gives the same bits on any number of them.
BackendPtr makeCpuBackend(CpuLayout layout = CpuLayout::Automatic);

}  // namespace fibra

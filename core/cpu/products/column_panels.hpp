#pragma once

#include <functional>

#include "fibra/compute/multiplier.hpp"
#include "fibra/cpu/products/sparse_kernels.hpp"

/// How SpMM, SDDMM and MTTKRP read their dense operands.
namespace fibra::cpu {

/// The dense operands' columns, and how many of them one pass over the entries takes.
struct ColumnPanels {
  /// What a product holds. Its dense operands have `denseRows` in all.
  struct Needs {
    std::uint64_t width = 0;
    std::uint64_t denseRows = 0;
    std::uint64_t resultBytes = 0;
    std::uint64_t workBytes = 0;
  };

  /// FP64 reads its operands in place. FP32 copies them, in as few panels as fit.
  ColumnPanels(const Needs& needs, const ProductSetup& setup);

  /// Calls `panel(first column, columns)`.
  void forEach(const std::function<void(std::size_t, std::size_t)>& panel) const;
  /// The entries of a task, if each gathers `rows` rows of a panel.
  std::uint64_t taskEntries(std::size_t rows = 1) const;
  /// Whether a panel of so many rows comes from the shared cache or from memory.
  bool outgrowsCache(std::uint64_t rows, std::size_t valueBytes) const;

  std::uint64_t width;
  std::uint64_t panelWidth;
  MemoryPlan plan;
};

/// The `width` columns from `column` on: in place, or in `copy`.
Columns<const double> columnsOf(DenseView matrix, std::size_t column, std::size_t width,
                                Buffer<double>& copy, const Job& job);
Columns<const float> columnsOf(DenseView matrix, std::size_t column, std::size_t width,
                               Buffer<float>& copy, const Job& job);

}  // namespace fibra::cpu

#pragma once

#include "fibra/gpu/products/transfers.hpp"

/// How the rows of an SpGEMM are dealt to panels and bins, on the host.
namespace fibra::gpu {

/// A · B, with the number of products in each row.
struct Factors {
  Factors(const SparseView& left, const SparseView& right, Trace* trace);

  std::uint64_t lengthInB(std::size_t row) const { return b.offsets[row + 1] - b.offsets[row]; }

  SparseView a;
  SparseView b;
  Buffer<std::uint64_t> products;
  std::uint64_t allProducts = 0;
  /// Rows, in order, that are too large for a panel. Passes leave them out.
  std::vector<Index> oversized;
};

/// The memory of a pass. A panel's input is its rows of A, their order and their offsets in the
/// result, and if B is not resident the rows of B that they name.
struct PassCosts {
  std::uint64_t valueBytes;  ///< 0 in the symbolic pass.
  bool gathers;
  std::uint64_t room;  ///< For one panel's input and output, or two of each.

  std::uint64_t input(std::uint64_t rows, std::uint64_t entries, std::uint64_t rowsOfB,
                      std::uint64_t entriesOfB) const;
  std::uint64_t output(std::uint64_t rows, std::uint64_t results) const;
  /// Whether any row of this many entries and products, in a result of `columns`, fits in a panel.
  bool holdsRow(std::uint64_t entries, std::uint64_t products, std::uint64_t columns) const;
};

struct PanelCut {
  std::vector<Range> panels;
  BufferPlan input;
  BufferPlan output;
  bool streamed = true;  ///< It is cut for want of memory.
};

/// A product gathers an entry of B in a sector of its own, and then probes a table.
inline std::uint64_t productsInLaunch(const Device& device) {
  return device.itemsInLaunch(64, 2, sizeof(double));
}

/// `offsets` are the result's, or none in the symbolic pass.
PanelCut cutPanels(const Factors& factors, std::span<const std::uint64_t> offsets,
                   const PassCosts& costs, const Device& device);

/// Fills the bins of `work`, and returns the rows that have products, by bin and from the first.
Buffer<Index> binRows(const Factors& factors, Range rows, std::span<const std::uint64_t> offsets,
                      SpgemmWork& work);

/// Copies the rows of B that `indices` name, once each, and renumbers the indices to match.
class RowGatherer {
 public:
  CompressedRows gather(const SparseView& b, std::span<Index> indices);

 private:
  Buffer<Index> numbers_;  ///< For each row of B, 0 or 1 + its number among those gathered.
};

}  // namespace fibra::gpu

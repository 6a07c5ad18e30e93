#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "fibra/base/job.hpp"
#include "fibra/compute/memory_plan.hpp"
#include "fibra/tensor/compressed_rows.hpp"
#include "fibra/tensor/matrix.hpp"

/// Matrix products on a device. Operands and results are FP64 in main memory, whatever precision
/// computes. Any size may be 0. An absent cell takes no part in a product, so a NaN or an infinity
/// reaches only the results whose sums hold it. A result is written whole, and need not be cleared.
/// Calls report progress, throw `Stopped`, and have added all their events to the trace on return.
namespace fibra {

enum class Kernel {
  Mttkrp,
  Spmm,    ///< Sparse times dense.
  Sddmm,   ///< Dense times dense, at the entries of a sparse matrix.
  Spgemm,  ///< Sparse times sparse.
  Tsm2,    ///< Large times thin.
  Tsm2L,   ///< Tall times tiny.
  Gram,    ///< Tall, transposed, times tall.
  Dense,   ///< Any other product of dense matrices.
};

/// "SpMM", "TSM2L"
std::string_view nameOf(Kernel kernel);

/// The widest result of TSM2.
inline constexpr std::size_t kThinWidth = 32;
/// The most rows and columns of TSM2L's right operand, and of a Gram kernel's result.
inline constexpr std::size_t kTinyWidth = 64;

/// A product is `rows` × `inner` times `inner` × `columns`, after any transposing. So an SDDMM has
/// the rows and columns of its sparse matrix, and its dense operands are `inner` wide.
struct ProductSizes {
  Kernel kernel = Kernel::Spmm;
  std::uint64_t rows = 0;
  std::uint64_t inner = 0;
  std::uint64_t columns = 0;
  std::uint64_t leftEntries = 0;   ///< Of the sparse matrix in an SpMM or SDDMM, too.
  std::uint64_t rightEntries = 0;  ///< For an SpGEMM.
};

/// The sizes of A · B or Aᵀ · B, with the kernel that their shape picks. Only `Gram` and `Dense`
/// take a transposed operand.
ProductSizes denseSizes(std::uint64_t aRows, std::uint64_t aColumns, bool transposeA,
                        std::uint64_t bColumns);

class KeptArrays;

struct ProductSetup {
  Precision precision = Precision::Float64;
  /// A cap on what the product takes of the device's memory. What is free caps it too. A GPU takes
  /// larger operands in panels. The CPU reads them where they are, and counts the result.
  std::optional<std::uint64_t> memoryLimit{};
  /// Made by the same multiplier, for this precision and limit.
  KeptArrays* kept = nullptr;
};

/// A sparse matrix A with its plan, made once for many products of one kernel and width.
/// One thread at a time may use it.
class SparseOperand {
 public:
  virtual ~SparseOperand() = default;

  virtual MemoryPlan plan() const = 0;
  /// If prepared for `Spmm`: `c` = A · `b`, row-major.
  virtual void multiply(DenseView b, std::span<double> c, const Job& job) = 0;
  /// If prepared for `Sddmm`: `out[e]` = A[e] · ⟨`x`[i, :], `y`[j, :]⟩ for the entry e at (i, j).
  virtual void sample(DenseView x, DenseView y, std::span<double> out, const Job& job) = 0;
};

/// An SpGEMM in two passes, between which the caller finds room for the result, or gives up.
class SparseProduct {
 public:
  virtual ~SparseProduct() = default;

  /// Without the result on the host. Panels may be settled only by `fill`.
  virtual MemoryPlan plan() const = 0;
  /// The symbolic pass: the result's row offsets. Sums that cancel to zero count as entries.
  virtual Buffer<std::uint64_t> count(const Job& job) = 0;
  /// The numeric pass. `result` has the offsets of `count`, and arrays of their length.
  virtual void fill(CompressedRows& result, const Job& job) = 0;
};

/// A back end's products. They may be called from several threads at once. All throw `DoesNotFit`.
/// What they return may refer to the operands and to `job.trace`, which must outlive it. Later
/// calls on it are given jobs with that same trace.
class Multiplier {
 public:
  virtual ~Multiplier() = default;

  /// Estimates at once, from the sizes alone. An SpGEMM's plan leaves out its result.
  virtual MemoryPlan plan(const ProductSizes& sizes, const ProductSetup& setup) const = 0;

  /// For `Spmm` or `Sddmm`, with dense operands of `width` columns.
  virtual std::unique_ptr<SparseOperand> prepare(Kernel kernel, const SparseView& a,
                                                 std::size_t width, const ProductSetup& setup,
                                                 const Job& job) const = 0;
  virtual std::unique_ptr<SparseProduct> prepare(const SparseView& a, const SparseView& b,
                                                 const ProductSetup& setup,
                                                 const Job& job) const = 0;
  /// `c` = A · B or Aᵀ · B, row-major, by the kernel of `denseSizes`. A and B may be one matrix.
  virtual MemoryPlan multiply(DenseView a, bool transposeA, DenseView b, std::span<double> c,
                              const ProductSetup& setup, const Job& job) const = 0;

  /// Masked SpGEMM, as an SDDMM of sparse operands: `out[e]` = `mask`[e] · ⟨`x`[i, :], `y`[j, :]⟩
  /// for the entry e at (i, j). Where the two rows share no column, it is 0. `sizes` are those of
  /// X · Yᵀ. A multiplier that lacks the kernel throws `DoesNotFit`.
  virtual MemoryPlan planMasked(const ProductSizes& sizes, std::uint64_t maskEntries,
                                const ProductSetup& setup) const;
  virtual MemoryPlan multiplyMasked(const SparseView& mask, const SparseView& x,
                                    const SparseView& y, std::span<double> out,
                                    const ProductSetup& setup, const Job& job) const;

  /// For a run of products that share operands. Null if the device reads them where they are, or
  /// has no memory to spare.
  virtual std::unique_ptr<KeptArrays> keptArrays(const ProductSetup& setup, Trace* trace) const;
};

}  // namespace fibra

#pragma once

#include "fibra/compute/backend.hpp"
#include "fibra/compute/cost_model.hpp"
#include "fibra/multiply/outline.hpp"
#include "fibra/records/product_run.hpp"

/// Products of tensors, written once against `Backend`. A full tensor counts as dense. Modes pass
/// to the result with their names and labels, and those that meet are matched by label. All throw
/// `DoesNotFit` before they allocate a result that cannot fit, and an `Error` for shapes that do
/// not match, or a sum over unknown cells.
namespace fibra {

struct ProductResult {
  TensorPtr tensor;
  ProductRun run;
};

inline OperandSize sizeOf(const SparseTensor& tensor) {
  return {tensor.shape(), tensor.entryCount()};
}

/// A matrix, without a copy.
inline SparseView rowsOf(const SparseTensor& matrix) {
  return {matrix.length(1), matrix.sliceOffsets(), matrix.indices(1), matrix.values()};
}

/// A · B, or A times the matrix or vector B along a mode.
ProductResult multiply(const Backend& backend, const SparseTensor& a, const SparseTensor& b,
                       const MultiplyOptions& options = {}, const Job& job = {});

/// S ∘ (X · Yᵀ) at the entries of S. Its other cells are absent, as they are in S.
ProductResult sddmm(const Backend& backend, const SparseTensor& s, const SparseTensor& x,
                    const SparseTensor& y, const ProductSetup& setup = {}, const Job& job = {});

/// The entries of the product of two sparse operands, by the symbolic pass alone.
std::uint64_t countProduct(const Backend& backend, const SparseTensor& a, const SparseTensor& b,
                           const MultiplyOptions& options, const Job& job = {});

/// An estimate of its terms and entries, from a pass over the indices and a sample of the rows.
SpgemmCounts estimateSpgemm(const Backend& cpu, const SparseTensor& a, const SparseTensor& b,
                            MultiplyOptions options, const Job& job = {});

/// The fibres along `mode` that hold an entry. Times a dense matrix, each gives a whole fibre.
std::uint64_t countFibres(const SparseTensor& tensor, std::size_t mode, const Job& job = {});

/// A vector as a matrix of one column.
SparseTensor asColumn(const SparseTensor& vector);

/// Throws if the back end has none.
const Multiplier& multiplierOf(const Backend& backend);

}  // namespace fibra

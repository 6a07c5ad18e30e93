#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

/// How a tensor's entries lie, as storage formats and kernels feel it.
namespace fibra {

/// The entries of a tensor in groups, such as its fibres. Empty groups do not count.
struct Groups {
  std::uint64_t count = 0;
  std::uint64_t median = 0;  ///< Of their entries.
  std::uint64_t largest = 0;
};

/// Groups by tile. An edge as long as its mode leaves that mode out.
Groups tilesOf(const SparseTensor& tensor, const Shape& edges, const Job& job = {});
/// The entries that differ only in `mode`.
Groups fibresOf(const SparseTensor& tensor, std::size_t mode, const Job& job = {});

/// What a tensor takes in one format, with FP64 values.
struct Storage {
  std::string format;
  double bytes = 0;
  std::string remark{};
};

/// COO, CSR, CSC and BSR have the index types of SciPy's. Without `block`, BSR takes the square
/// block that needs the fewest bytes, among those up to 8 that divide the shape.
std::vector<Storage> storageOf(const SparseTensor& tensor, std::optional<Index> block = {},
                               const Job& job = {});

/// How many blocks share the index bits beyond BLCO's 64.
std::uint64_t blcoBlocks(const SparseTensor& tensor, const Job& job = {});

/// Of a matrix.
struct Band {
  Index width = 0;  ///< The largest |i − j|.
  double meanDistance = 0;
  /// For a square one: the share of the entries off the diagonal whose mirror image is an entry,
  /// and the share whose mirror image has their value.
  std::optional<double> patternSymmetry{};
  std::optional<double> valueSymmetry{};
};

Band bandOf(const SparseTensor& matrix, const Job& job = {});

}  // namespace fibra

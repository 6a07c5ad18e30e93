#pragma once

#include <cstdint>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// Some rows of a matrix, and what RoDe's decomposition makes of them.
struct RowTally {
  std::uint64_t rows = 0;
  std::uint64_t regularEntries = 0;
  std::uint64_t residueEntries = 0;
  std::uint64_t segments = 0;

  std::uint64_t entries() const { return regularEntries + residueEntries; }
  bool operator==(const RowTally&) const = default;
};

struct RowLengths {
  /// Class 0 is the empty rows, and class k those with 2ᵏ⁻¹ to 2ᵏ − 1 entries.
  std::vector<RowTally> byLength;
  RowTally all;
  std::uint64_t longest = 0;
  std::uint64_t residueOnlyRows = 0;
  std::uint64_t oneSegmentRows = 0;
  std::uint64_t severalSegmentRows = 0;
};

/// Takes time by the entries, and no memory by the rows.
RowLengths rowLengthsOf(const SparseTensor& matrix, const Job& job = {});

}  // namespace fibra

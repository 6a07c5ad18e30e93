#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

/// Keeps only the entries that have `index` in `mode`.
struct Slice {
  std::size_t mode = 0;
  Index index = 0;

  bool operator==(const Slice&) const = default;
};

using Slices = std::vector<Slice>;

inline bool liesIn(const SparseTensor& tensor, std::size_t entry, const Slices& slices) {
  return std::ranges::all_of(
      slices, [&](const Slice& slice) { return tensor.indices(slice.mode)[entry] == slice.index; });
}

/// How many threads should share `count` inputs, if each keeps a private result of `resultSize`.
std::size_t partsFor(std::size_t count, std::size_t resultSize);

/// Cuts [0, count) into `parts` that run in parallel. Each calls `block(part, begin, end)` for its
/// blocks in order, and throws `Stopped` between two of them if asked to.
void scan(std::size_t count, std::size_t parts, const Job& job,
          const std::function<void(std::size_t, std::size_t, std::size_t)>& block);

}  // namespace fibra

#pragma once

#include "fibra/io/arrays/catalogue.hpp"

/// The ways to store a tensor or a model that several formats share.
namespace fibra::io {

/// Where each of `count` runs starts, and then where the last ends. They may count from `base`.
Buffer<std::uint64_t> readOffsets(ArrayReader& reader, const StoredArray& array,
                                  std::uint64_t count, unsigned base = 0);

/// For each element, the number of its run. The caller has claimed the elements' memory.
Buffer<Index> runNumbers(std::span<const std::uint64_t> offsets);

struct CompressedMatrix {
  const StoredArray& offsets;
  const StoredArray& indices;
  const StoredArray& values;
  bool byColumns = false;
};

/// CSR or CSC.
Coordinates readCompressed(ArrayReader& reader, const CompressedMatrix& matrix, const Shape& shape);

/// "sparse, 3 × 4", where `shape` can be read.
std::string describeSparse(ArrayReader& reader, const StoredArray& shape);

/// `factors` are the group's members `factorName(0)`, `factorName(1)`, …
void addModel(Catalogue& catalogue, const std::string& group, const StoredArray* weights,
              const std::function<std::string(std::size_t)>& factorName, const std::string& format,
              const Catalogue::Labeller& modesFor);

}  // namespace fibra::io

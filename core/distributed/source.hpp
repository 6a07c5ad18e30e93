#pragma once

#include "fibra/distributed/ledger.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::distributed {

/// A tensor of which any stretch of the sorted entries can be read.
struct Source {
  Shape shape;
  std::uint64_t entries = 0;
  /// A dense one may leave out the indices.
  std::function<Coordinates(std::uint64_t first, std::uint64_t count)> read;

  bool dense() const { return fillsShape(shape, entries); }
};

/// This process's even share of the entries, at their places in the whole. All call it.
SparseTensor readShare(const Team& team, Ledger& ledger, const Source& source);

/// Takes a result on the root, a stretch of its sorted entries at a time.
struct Sink {
  std::function<void(std::uint64_t entries)> begin;
  /// A dense result comes without indices.
  std::function<void(const Coordinates& entries)> append;
};

}  // namespace fibra::distributed

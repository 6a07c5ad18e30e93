#pragma once

#include "fibra/gpu/kernels/pack.cuh"
#include "fibra/gpu/kernels/product_arguments.hpp"

/// How tiles of row-major matrices reach shared memory, and how threads read them there.
namespace fibra::gpu {

/// What is left of `total` from `first` on, up to `most`.
inline __device__ unsigned partOf(std::uint64_t total, std::uint64_t first, unsigned most) {
  if (first >= total) return 0;
  return total - first < most ? static_cast<unsigned>(total - first) : most;
}

/// A thread's share of a tile, which waits in registers while the tile before it is used.
/// Neighbouring threads take neighbouring packs, so a warp loads whole lines. The tile has at most
/// `kDepth` × (the threads / its packs in a row) rows.
template <class T, unsigned kDepth>
class Stage {
 public:
  __device__ explicit Stage(unsigned tileColumns)
      : rowStep_(kThreads / (tileColumns / kSize)),
        row_(threadIdx.x / (tileColumns / kSize)),
        column_(threadIdx.x % (tileColumns / kSize) * kSize) {
    if (row_ >= rowStep_) row_ = kDepth * kThreads;  // Left over, and beyond every tile.
  }

  /// Starts the loads. The tile is zero outside the `rows` × `columns` that begin at `first`.
  __device__ void fetch(const T* matrix, std::uint64_t first, std::uint64_t stride, unsigned rows,
                        unsigned columns) {
    std::uint64_t place = first + row_ * stride + column_;
#pragma unroll
    for (unsigned k = 0; k < kDepth; ++k, place += rowStep_ * stride) {
      const bool inside = row_ + k * rowStep_ < rows && column_ < columns;
      held_[k] = inside ? loadConstant<kSize>(matrix + place) : Pack<T, kSize>{};
    }
  }

  __device__ void put(T* tile, unsigned pitch, unsigned tileRows) const {
#pragma unroll
    for (unsigned k = 0; k < kDepth; ++k) {
      const unsigned row = row_ + k * rowStep_;
      if (row < tileRows) store(tile + row * pitch + column_, held_[k]);
    }
  }

 private:
  static constexpr unsigned kSize = kPackSize<T>;

  unsigned rowStep_;
  unsigned row_;
  unsigned column_;
  Pack<T, kSize> held_[kDepth];
};

/// Where a thread lies in a grid that is `quads` across. Shared memory serves a vector load twice
/// as fast if lanes want the same address in pairs, so four lanes make a square where they can.
struct GridPlace {
  unsigned slot;
  unsigned quad;

  __device__ GridPlace(unsigned thread, unsigned quads, bool inSquares)
      : slot(inSquares ? thread / (2 * quads) * 2 + thread / 2 % 2 : thread / quads),
        quad(inSquares ? thread % (2 * quads) / 4 * 2 + thread % 2 : thread % quads) {}
  __device__ explicit GridPlace(unsigned quads) : GridPlace(threadIdx.x, quads, quads % 2 == 0) {}

  /// The slots that a thread block fills whole.
  static __device__ unsigned slots(unsigned quads) {
    return quads % 2 == 0 ? kThreads / (2 * quads) * 2 : kThreads / quads;
  }
};

/// Column j of a thread's four, in a tile of `quads` × 4. They are one pack, or two that lie half a
/// row apart, so that neighbouring threads always touch neighbouring packs.
template <class T>
__device__ unsigned ownColumn(unsigned quad, unsigned quads, unsigned j) {
  return (quad + j / kPackSize<T> * quads) * kPackSize<T> + j % kPackSize<T>;
}

template <bool kConstant = false, class T>
__device__ Pack<T, kQuad> loadOwnColumns(const T* row, unsigned quad, unsigned quads) {
  constexpr unsigned kSize = kPackSize<T>;
  Pack<T, kQuad> own;
#pragma unroll
  for (unsigned j = 0; j < kQuad; j += kSize) {
    const T* address = row + ownColumn<T>(quad, quads, j);
    const auto pack = kConstant ? loadConstant<kSize>(address) : load<kSize>(address);
    for (unsigned i = 0; i < kSize; ++i) own.at[j + i] = pack.at[i];
  }
  return own;
}

template <class T>
__device__ void writeOwnColumns(T* row, unsigned quad, unsigned quads, const Pack<T, kQuad>& own,
                                bool adds) {
#pragma unroll
  for (unsigned j = 0; j < kQuad; j += kPackSize<T>) {
    Pack<T, kPackSize<T>> pack;
    for (unsigned i = 0; i < kPackSize<T>; ++i) pack.at[i] = own.at[j + i];
    writeResult(row + ownColumn<T>(quad, quads, j), pack, adds);
  }
}

}  // namespace fibra::gpu

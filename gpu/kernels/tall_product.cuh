#pragma once

#include "fibra/gpu/kernels/stage.cuh"

/// A · B of row-major matrices: TSM2L, TSM2 and the tiled kernel. Tiles of A pass through registers
/// to shared memory, and a thread sums `kRows` × 4 of the result.
namespace fibra::gpu {

/// The sums of one thread. Its rows are `slot`, `slot + slots`, … of the tile.
template <class T, unsigned kRows>
class RowSums {
 public:
  __device__ RowSums(const DenseArguments<T>& args, unsigned slot, unsigned quad)
      : slot_(slot), slots_(args.tileRows / kRows), quad_(quad) {}

  /// Both tiles are zero from `inner` up to a whole pack.
  __device__ void add(const T* a, unsigned pitch, const T* b, unsigned quads, unsigned inner) {
#pragma unroll 1
    for (unsigned k = 0; k < inner; k += kSize) {
      Pack<T, kSize> left[kRows];
#pragma unroll
      for (unsigned r = 0; r < kRows; ++r) {
        left[r] = load<kSize>(a + (slot_ + r * slots_) * pitch + k);
      }
#pragma unroll
      for (unsigned i = 0; i < kSize; ++i) {
        const auto right = loadOwnColumns(b + (k + i) * kQuad * quads, quad_, quads);
#pragma unroll
        for (unsigned n = 0; n < kRows * kQuad; ++n) {
          sums_[n] += left[n / kQuad].at[i] * right.at[n % kQuad];
        }
      }
    }
  }

  __device__ void write(const DenseArguments<T>& args, std::uint64_t firstRow,
                        std::uint64_t firstColumn) const {
#pragma unroll
    for (unsigned n = 0; n < kRows * kQuad; n += kSize) {
      const std::uint64_t row = firstRow + (slot_ + n / kQuad * slots_);
      const std::uint64_t column = firstColumn + ownColumn<T>(quad_, args.quads, n % kQuad);
      if (row >= args.rows || column >= args.bStride) continue;
      Pack<T, kSize> pack;
      for (unsigned i = 0; i < kSize; ++i) pack.at[i] = sums_[n + i];
      writeResult(args.result + row * args.bStride + column, pack, args.adds);
    }
  }

 private:
  static constexpr unsigned kSize = kPackSize<T>;

  unsigned slot_;
  unsigned slots_;
  unsigned quad_;
  T sums_[kRows * kQuad] = {};
};

/// TSM2L. All of B stays in shared memory, and a thread block strides over tiles of whole rows.
template <class T, unsigned kRows>
__global__ void __launch_bounds__(kThreads, 2)
    tinyRightKernel(const __grid_constant__ DenseArguments<T> args) {
  const unsigned pitch = sharedPitch<T>(args.chunk);
  const unsigned width = kQuad * args.quads;
  T* const a = sharedMemory<T>();
  T* const b = a + args.tileRows * pitch;

  Stage<T, kStageDepth> stage(args.chunk);
  const auto fetch = [&](std::uint64_t first) {
    stage.fetch(args.a, first * args.chunk, args.chunk, partOf(args.rows, first, args.tileRows),
                args.chunk);
  };
  std::uint64_t first = std::uint64_t{blockIdx.x} * args.tileRows;
  fetch(first);
  for (unsigned item = threadIdx.x; item < args.chunk * width; item += kThreads) {
    const unsigned k = item / width;
    const unsigned column = item % width;
    b[item] =
        k < args.inner && column < args.bStride ? __ldg(args.b + k * args.bStride + column) : 0;
  }

  const unsigned slotStep = GridPlace::slots(args.quads);
  const GridPlace own(args.quads);
  while (first < args.rows) {
    stage.put(a, pitch, args.tileRows);
    __syncthreads();
    const std::uint64_t next = first + std::uint64_t{gridDim.x} * args.tileRows;
    fetch(next);
    const unsigned slots =
        own.slot < slotStep ? partOf(args.rows, first, args.tileRows / kRows) : 0;
#pragma unroll 1
    for (unsigned slot = own.slot; slot < slots; slot += slotStep) {
      RowSums<T, kRows> sums(args, slot, own.quad);
      sums.add(a, pitch, b, args.quads, args.chunk);
      sums.write(args, first, 0);
    }
    first = next;
    __syncthreads();
  }
}

/// TSM2 with tiles of 128 × up to 32, and the tiled kernel with 64 × 64. The grid's x divides the
/// result into tiles, and its y the inner dimension.
template <class T, unsigned kRows, unsigned kDepthOfA, unsigned kDepthOfB>
__global__ void __launch_bounds__(kThreads, 2)
    chunkedKernel(const __grid_constant__ DenseArguments<T> args) {
  constexpr unsigned kChunk = kChunkPacks * kPackSize<T>;
  constexpr unsigned kPitch = sharedPitch<T>(kChunk);
  const unsigned width = kQuad * args.quads;
  T* const a = sharedMemory<T>();
  T* const b = a + args.tileRows * kPitch;
  const std::uint64_t firstRow = std::uint64_t{blockIdx.x / args.columnTiles} * args.tileRows;
  const std::uint64_t firstColumn = std::uint64_t{blockIdx.x % args.columnTiles} * width;

  Stage<T, kDepthOfA> left(kChunk);
  Stage<T, kDepthOfB> right(width);
  const auto fetch = [&](std::uint64_t k) {
    left.fetch(args.a, firstRow * args.aStride + k, args.aStride,
               partOf(args.rows, firstRow, args.tileRows), partOf(args.aStride, k, kChunk));
    right.fetch(args.b, k * args.bStride + firstColumn, args.bStride, partOf(args.inner, k, kChunk),
                partOf(args.bStride, firstColumn, width));
  };
  const GridPlace own(args.quads);
  const bool computes = own.slot < partOf(args.rows, firstRow, args.tileRows / kRows);
  RowSums<T, kRows> sums(args, own.slot, own.quad);

  std::uint64_t k = std::uint64_t{blockIdx.y} * kChunk;
  fetch(k);
  while (k < args.inner) {
    left.put(a, kPitch, args.tileRows);
    right.put(b, width, kChunk);
    __syncthreads();
    const unsigned inner = partOf(args.inner, k, kChunk);
    k += gridDim.y * kChunk;
    fetch(k);
    if (computes) sums.add(a, kPitch, b, args.quads, inner);
    __syncthreads();
  }
  if (computes) sums.write(args, firstRow, firstColumn);
}

}  // namespace fibra::gpu

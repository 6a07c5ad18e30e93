#pragma once

#include "fibra/gpu/kernels/scan.cuh"
#include "fibra/gpu/kernels/spgemm_hash.cuh"

/// SpGEMM for rows of any length. A thread block marks a row's columns in a bitmap in shared
/// memory, one window of columns at a time, and skips the windows that would be empty. The marks
/// before a column's give its place in the result, which is therefore sorted.
namespace fibra::gpu {

/// The words that shared memory needs beside two for each word of the bitmap.
inline constexpr unsigned kWindowExtraWords = kWarps + 1;

class Window {
 public:
  __device__ explicit Window(unsigned words)
      : words_(words),
        marks_(sharedMemory<unsigned>()),
        before_(marks_ + words),
        warpTotals_(before_ + words),
        lastEmpty_(warpTotals_ + kWarps) {}

  /// Calls `visit(entry of A, entry of B, column within the window)` for the thread's share of the
  /// row's products. Returns the last column up to which it saw none beyond the window.
  template <class T, class Visit>
  __device__ unsigned forEachProduct(const SpgemmArguments<T>& args, unsigned row,
                                     Visit visit) const {
    unsigned lastEmpty = kFreeSlot;
    forEachRowOfB(args, row, threadIdx.x,
                  [&](std::uint64_t e, std::uint64_t k, unsigned member, unsigned width) {
                    std::uint64_t low = __ldg(args.b.offsets + k);
                    const std::uint64_t end = __ldg(args.b.offsets + k + 1);
                    for (std::uint64_t high = first_ == 0 ? low : end; low < high;) {
                      const std::uint64_t middle = (low + high) / 2;
                      if (__ldg(args.b.indices + middle) < first_) {
                        low = middle + 1;
                      } else {
                        high = middle;
                      }
                    }
                    for (std::uint64_t f = low + member; f < end; f += width) {
                      const unsigned column = __ldg(args.b.indices + f);
                      if ((column - first_) / 32 >= words_) {
                        lastEmpty = min(lastEmpty, column - 1);
                        break;
                      }
                      visit(e, f, column - first_);
                    }
                  });
    return lastEmpty;
  }

  /// This and the next two are for all threads together. No thread may still be reading the marks.
  template <class T>
  __device__ void mark(const SpgemmArguments<T>& args, unsigned row) {
    for (unsigned word = threadIdx.x; word < words_; word += kThreads) marks_[word] = 0;
    if (threadIdx.x == 0) *lastEmpty_ = kFreeSlot;
    __syncthreads();
    const unsigned lastEmpty =
        forEachProduct(args, row, [&](std::uint64_t, std::uint64_t, unsigned column) {
          atomicOr(marks_ + column / 32, 1U << column % 32);
        });
    if (lastEmpty != kFreeSlot) atomicMin(lastEmpty_, lastEmpty);
    __syncthreads();
  }

  /// Counts the marks before each word, and returns them all.
  __device__ unsigned rank() {
    const unsigned each = (words_ + kThreads - 1) / kThreads | 1;  // Odd, for the banks' sake.
    const unsigned begin = min(threadIdx.x * each, words_);
    const unsigned end = min(begin + each, words_);
    unsigned own = 0;
    for (unsigned word = begin; word < end; ++word) own += __popc(marks_[word]);
    unsigned running = sumBefore(own, warpTotals_);
    for (unsigned word = begin; word < end; ++word) {
      before_[word] = running;
      running += __popc(marks_[word]);
    }
    unsigned total = 0;
    for (unsigned warp = 0; warp < kWarps; ++warp) total += warpTotals_[warp];
    __syncthreads();
    return total;
  }

  /// Moves on to the row's next column, if it has one.
  __device__ bool advance() {
    const unsigned lastEmpty = *lastEmpty_;
    __syncthreads();
    first_ = lastEmpty + 1;
    return lastEmpty != kFreeSlot;
  }

  __device__ unsigned ownMarks() const {
    unsigned count = 0;
    for (unsigned word = threadIdx.x; word < words_; word += kThreads)
      count += __popc(marks_[word]);
    return count;
  }

  /// Writes the thread's share of the columns, with sums of zero.
  template <class T>
  __device__ void startEntries(std::uint32_t* indices, T* values) const {
    for (unsigned word = threadIdx.x; word < words_; word += kThreads) {
      unsigned place = before_[word];
      for (unsigned bits = marks_[word]; bits != 0; bits &= bits - 1, ++place) {
        indices[place] = first_ + 32 * word + (__ffs(bits) - 1);
        values[place] = 0;
      }
    }
  }

  __device__ unsigned placeOf(unsigned column) const {
    return before_[column / 32] + __popc(marks_[column / 32] & ((1U << column % 32) - 1));
  }

 private:
  unsigned first_ = 0;
  unsigned words_;
  unsigned* marks_;
  unsigned* before_;
  unsigned* warpTotals_;
  unsigned* lastEmpty_;
};

template <class T, bool kNumeric>
__global__ void __launch_bounds__(kThreads)
    bitmapRowsKernel(const __grid_constant__ SpgemmArguments<T> args) {
  const unsigned row = __ldg(args.rows + blockIdx.x);
  Window window(args.tableSize);
  std::uint64_t place = kNumeric ? __ldg(args.offsets + row) : 0;
  do {
    window.mark(args, row);
    if constexpr (kNumeric) {
      T* const values = args.values + place;
      const unsigned count = window.rank();
      window.startEntries(args.indices + place, values);
      __syncthreads();  // It also orders the block's zeros before the block's atomics.
      window.forEachProduct(args, row, [&](std::uint64_t e, std::uint64_t f, unsigned column) {
        atomicAdd(values + window.placeOf(column),
                  __ldg(args.a.values + e) * __ldg(args.b.values + f));
      });
      place += count;
    } else {
      place += window.ownMarks();
    }
  } while (window.advance());
  if (!kNumeric) addCount(args.counts + row, static_cast<unsigned>(place), kThreads);
}

}  // namespace fibra::gpu

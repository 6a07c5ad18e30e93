#pragma once

#include "fibra/gpu/kernels/pack.cuh"
#include "fibra/gpu/kernels/product_arguments.hpp"
#include "fibra/gpu/kernels/transposing_sum.cuh"
#include "fibra/tensor/row_split.hpp"

/// SpMM and SDDMM by row decomposition. A group of lanes takes a segment or a short row. Its teams
/// take four entries at a time each, and a lane of a team loads N columns of their dense rows.
/// No kernel here uses shared memory, and groups never wait for one another.
namespace fibra::gpu {

static_assert(kRowAlignment == kQuad);

/// A thread's place in its group.
struct Lanes {
  unsigned teamWidth;
  unsigned groupWidth;
  unsigned member;
  unsigned team;
  unsigned teams;
  std::uint64_t group;

  template <class T>
  __device__ explicit Lanes(const SparseArguments<T>& args)
      : teamWidth(1U << args.teamShift),
        groupWidth(1U << args.groupShift),
        member(threadIdx.x & (teamWidth - 1)),
        team((threadIdx.x & (groupWidth - 1)) >> args.teamShift),
        teams(groupWidth >> args.teamShift),
        group((std::uint64_t{blockIdx.x} * kThreads + threadIdx.x) >> args.groupShift) {}
};

struct Run {
  std::uint64_t begin;
  unsigned length;
  unsigned row;
  bool shared;
};

inline constexpr unsigned kWholeQuad = 0xf;

/// Four consecutive places. Those that hold another row's entries, or none, are not `present`, and
/// neither their values nor their dense rows may reach a sum: they could be NaN.
struct Quad {
  std::uint64_t place;
  Pack<unsigned, kQuad> columns;
  unsigned present;

  __device__ bool has(unsigned k) const { return (present >> k & 1) != 0; }
};

/// By vector loads from an aligned place, or else one by one. What is not present gives 0.
template <bool kAligned, class T>
__device__ Pack<T, kQuad> loadPlaces(const T* address, unsigned present) {
  constexpr unsigned kSize = kPackSize<T>;
  Pack<T, kQuad> all;
#pragma unroll
  for (unsigned k = 0; k < kQuad; k += kSize) {
    Pack<T, kSize> pack{};
    if (kAligned) pack = loadConstant<kSize>(address + k);
#pragma unroll
    for (unsigned j = 0; j < kSize; ++j) {
      const bool has = (present >> (k + j) & 1) != 0;
      all.at[k + j] = !has ? T{0} : kAligned ? pack.at[j] : __ldg(address + k + j);
    }
  }
  return all;
}

/// Calls `step(quad)` for the team's share of the run. The next quad's columns are asked for before
/// this one's dense rows, so that a step waits for memory once. In an aligned run only the first
/// step and the last need a mask.
template <bool kAligned, class Step>
__device__ void walkRun(const std::uint32_t* indices, const Run& run, const Lanes& lanes,
                        Step step) {
  const unsigned padding = kAligned && run.length > 0 ? run.begin % kQuad : 0;
  const unsigned end = padding + run.length;
  const std::uint64_t first = run.begin - padding;
  unsigned at = kQuad * lanes.team;
  if (at >= end) return;

  const auto beforeEnd = [&] { return kWholeQuad >> (kQuad - min(end - at, kQuad)); };
  // Masking an aligned load would wait for it.
  const auto loadColumns = [&] {
    return loadPlaces<kAligned>(indices + first + at, kAligned ? kWholeQuad : beforeEnd());
  };
  auto columns = loadColumns();
  const auto advance = [&](unsigned present) {
    const Quad quad{first + at, columns, present};
    at += kQuad * lanes.teams;
    if (at < end) columns = loadColumns();
    step(quad);
  };
  if constexpr (kAligned) {
    advance(beforeEnd() & kWholeQuad << (at == 0 ? padding : 0));
#pragma unroll 1
    while (at + kQuad <= end) advance(kWholeQuad);
    if (at < end) step({first + at, columns, beforeEnd()});
  } else {
#pragma unroll 1
    while (at < end) advance(beforeEnd());  // NOLINT(bugprone-infinite-loop): it moves `at`.
  }
}

/// N columns, from `columns`, of the dense rows that the quad names.
template <unsigned N, class T>
__device__ void gatherRows(const T* columns, unsigned stride, const Quad& quad,
                           Pack<T, N> (&rows)[kQuad]) {
  // In bytes, an address is one multiply-add of 32 bits into 64.
  const auto* bytes = reinterpret_cast<const unsigned char*>(columns);
  const unsigned pitch = stride * sizeof(T);
#pragma unroll
  for (unsigned k = 0; k < kQuad; ++k) {
    const auto* row = reinterpret_cast<const T*>(bytes + std::uint64_t{quad.columns.at[k]} * pitch);
    rows[k] = quad.has(k) ? loadConstant<N>(row) : Pack<T, N>{};
  }
}

/// A lane sums `kPacks` packs, a team's width apart. The grid's y divides the columns.
template <class T, unsigned N, unsigned kPacks>
struct Spmm {
  using Value = T;
  static constexpr unsigned kBlocksAtOnce = kPacks == 1 ? 4 : 3;

  template <bool kAligned>
  static __device__ void take(const SparseArguments<T>& args, const Run& run, const Lanes& lanes) {
    const auto columnOf = [&](unsigned p) {
      return ((blockIdx.y * kPacks + p) * lanes.teamWidth + lanes.member) * N;
    };
    // A pack beyond the row reads the row's last, and is not written.
    const T* columns[kPacks];
#pragma unroll
    for (unsigned p = 0; p < kPacks; ++p)
      columns[p] = args.right + min(columnOf(p), args.stride - N);

    Pack<T, N> sums[kPacks] = {};
    walkRun<kAligned>(args.matrix.indices, run, lanes, [&](const Quad& quad) {
      Pack<T, N> rows[kPacks][kQuad];
#pragma unroll
      for (unsigned p = 0; p < kPacks; ++p) gatherRows(columns[p], args.stride, quad, rows[p]);
      const auto values = loadPlaces<kAligned>(args.matrix.values + quad.place, quad.present);
#pragma unroll
      for (unsigned n = 0; n < kQuad * kPacks * N; ++n) {
        const unsigned k = n / N / kPacks;
        const unsigned p = n / N % kPacks;
        sums[p].at[n % N] += values.at[k] * rows[p][k].at[n % N];
      }
    });

    for (unsigned distance = lanes.teamWidth; distance < lanes.groupWidth; distance *= 2) {
#pragma unroll
      for (unsigned n = 0; n < kPacks * N; ++n) {
        T& sum = sums[n / N].at[n % N];
        sum += __shfl_xor_sync(lanesAround(lanes.groupWidth), sum, distance);
      }
    }
    T* const row = args.result + std::uint64_t{run.row} * args.stride;
#pragma unroll
    for (unsigned p = 0; p < kPacks; ++p) {
      if (lanes.team == 0 && columnOf(p) < args.stride) {
        writeResult(row + columnOf(p), sums[p], args.adds || run.shared);
      }
    }
  }
};

/// Teams have 1, 4 or 8 lanes.
template <class T, unsigned N>
struct Sddmm {
  using Value = T;
  static constexpr unsigned kBlocksAtOnce = 4;

  /// Lane m is left with the team's total of sum m % 4.
  static __device__ T totalOf(const T (&sums)[kQuad], const Lanes& lanes) {
    const unsigned mask = lanesAround(lanes.teamWidth);
    const T total = transposeAndAdd(sums, lanes.member, mask);
    return lanes.teamWidth > kQuad ? total + __shfl_xor_sync(mask, total, kQuad) : total;
  }

  template <bool kAligned>
  static __device__ void take(const SparseArguments<T>& args, const Run& run, const Lanes& lanes) {
    const T* left = args.left + std::uint64_t{run.row} * args.stride;
    walkRun<kAligned>(args.matrix.indices, run, lanes, [&](const Quad& quad) {
      const auto scaleOf = [&](unsigned k) {
        return args.scales && quad.has(k) ? __ldg(args.matrix.values + quad.place + k) : T{1};
      };
      const T scale = scaleOf(lanes.member);
      T sums[kQuad] = {};
#pragma unroll 1
      for (unsigned column = lanes.member * N; column < args.stride;
           column += lanes.teamWidth * N) {
        Pack<T, N> rows[kQuad];
        gatherRows(args.right + column, args.stride, quad, rows);
        const auto own = loadConstant<N>(left + column);
#pragma unroll
        for (unsigned n = 0; n < kQuad * N; ++n) {
          sums[n / N] += own.at[n % N] * rows[n / N].at[n % N];
        }
      }
      if (lanes.teamWidth > 1) {
        const T total = totalOf(sums, lanes);
        if (quad.has(lanes.member)) __stcs(args.result + quad.place + lanes.member, scale * total);
        return;
      }
#pragma unroll
      for (unsigned k = 0; k < kQuad; ++k) {
        if (quad.has(k)) args.result[quad.place + k] = scaleOf(k) * sums[k];
      }
    });
  }
};

template <class Product>
__global__ void __launch_bounds__(kThreads, Product::kBlocksAtOnce)
    regularKernel(const __grid_constant__ SparseArguments<typename Product::Value> args) {
  const Lanes lanes(args);
  if (lanes.group >= args.items) return;
  const Segment segment = args.segments[lanes.group];
  Product::template take<true>(
      args, {segment.begin, segment.length, segment.row, segment.shared != 0}, lanes);
}

/// Takes the rows that have no regular part, empty ones too. Very short rows go several to a group,
/// which finds the later ones in the cache, and unaligned, so that up to four entries take one
/// step.
template <class Product, bool kVeryShort>
__global__ void __launch_bounds__(kThreads, Product::kBlocksAtOnce)
    residueKernel(const __grid_constant__ SparseArguments<typename Product::Value> args) {
  constexpr unsigned kRows = kVeryShort ? kShortRowsPerGroup : 1;
  const Lanes lanes(args);
#pragma unroll 1
  for (unsigned k = 0; k < kRows; ++k) {
    const std::uint64_t row = lanes.group * kRows + k;
    if (row >= args.items) return;
    const std::uint64_t begin = __ldg(args.matrix.offsets + row);
    const std::uint64_t end = __ldg(args.matrix.offsets + row + 1);
    if (!args.wholeRows && splitRow(begin, end).regular > 0) continue;
    if (args.adds && begin == end) continue;
    Product::template take<!kVeryShort>(
        args, {begin, static_cast<unsigned>(end - begin), static_cast<unsigned>(row), false},
        lanes);
  }
}

/// Zeroes the rows of the result that several segments add to. A warp takes a row.
template <class T>
__global__ void __launch_bounds__(kThreads)
    clearSharedRowsKernel(const __grid_constant__ SparseArguments<T> args) {
  const std::uint64_t item = std::uint64_t{blockIdx.x} * kWarps + threadIdx.x / kWarpSize;
  if (item >= args.items) return;
  T* row = args.result + std::uint64_t{__ldg(args.sharedRows + item)} * args.stride;
  for (unsigned c = threadIdx.x % kWarpSize; c < args.stride; c += kWarpSize) row[c] = 0;
}

}  // namespace fibra::gpu

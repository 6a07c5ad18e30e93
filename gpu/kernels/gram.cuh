#pragma once

#include "fibra/gpu/kernels/pack.cuh"

/// UᵀU of a tall U, after Ernst: threads cover the upper triangle with 4 × 4 tiles of sums in
/// registers, and as many teams as fit in a thread block stride over the rows.
namespace fibra::gpu {

/// Shared memory that `sumOverTeams` needs for a Gram tile.
inline constexpr unsigned kTeamSumBytes = kThreads * kQuad * kQuad * sizeof(double);

/// Column j of one of a row's `quads`. A quad is two pairs, half a row apart, so that neighbouring
/// threads touch neighbouring pairs: whole sectors, and no bank twice.
inline __device__ unsigned quadColumn(unsigned quad, unsigned quads, unsigned j) {
  return 2 * quad + j % 2 + j / 2 * 2 * quads;
}

template <bool kConstant, class T>
__device__ Pack<T, kQuad> loadQuad(const T* row, unsigned quad, unsigned quads) {
  const T* first = row + quadColumn(quad, quads, 0);
  const T* second = row + quadColumn(quad, quads, 2);
  const auto low = kConstant ? loadConstant<2>(first) : load<2>(first);
  const auto high = kConstant ? loadConstant<2>(second) : load<2>(second);
  return {{low.at[0], low.at[1], high.at[0], high.at[1]}};
}

/// Thread t is member t % `members` of its team, and has N sums. Calls `add(member, n, total)` with
/// the total over the whole teams. All threads must come; it overwrites shared memory.
template <unsigned N, class Add>
__device__ void sumOverTeams(const double (&sums)[N], unsigned members, Add add) {
  auto* scratch = sharedMemory<double>();
  __syncthreads();
#pragma unroll
  for (unsigned n = 0; n < N; ++n) scratch[n * kThreads + threadIdx.x] = sums[n];
  __syncthreads();
  const unsigned inTeams = kThreads / members * members;
  for (unsigned item = threadIdx.x; item < N * members; item += kThreads) {
    const unsigned n = item / members;
    double total = 0;
    for (unsigned t = item % members; t < inTeams; t += members) total += scratch[n * kThreads + t];
    add(item % members, n, total);
  }
}

/// Tile b(b + 1)/2 + a of the triangle pairs quad a with quad b ≥ a.
struct QuadPair {
  unsigned a;
  unsigned b;

  __device__ explicit QuadPair(unsigned tile) {
    b = static_cast<unsigned>((sqrt(8.0 * tile + 1) - 1) / 2);
    a = tile - static_cast<unsigned>(std::uint64_t{b} * (b + 1) / 2);
  }
};

FIBRA_HOST_DEVICE constexpr unsigned gramTiles(unsigned quads) {
  return static_cast<unsigned>(std::uint64_t{quads} * (quads + 1) / 2);
}

/// A sum of many terms. In FP32 it keeps what each addition rounds away (Knuth's two-sum), so it is
/// about as exact as FP64, at a tenth of the cost on a desktop card.
template <class Real>
struct LongSum {
  double total = 0;

  __device__ void add(double term) { total += term; }
  __device__ double value() const { return total; }
};

template <>
struct LongSum<float> {
  float high = 0;
  float low = 0;

  __device__ void add(float term) {
    const float sum = high + term;
    const float taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  __device__ double value() const { return static_cast<double>(high) + static_cast<double>(low); }
};

/// One thread's part of the tiles from `firstTile` that its thread block covers. It multiplies in
/// `Real`.
template <class Real>
class GramSums {
 public:
  __device__ GramSums(unsigned quads, unsigned firstTile)
      : quads_(quads),
        firstTile_(firstTile),
        members_(min(kThreads, gramTiles(quads) - firstTile)),
        pair_(firstTile + threadIdx.x % members_) {}

  /// Adds the rows that fall to part `part` of `parts`.
  template <bool kConstant, class T, class Count>
  __device__ void addRows(const T* matrix, Count rows, unsigned pitch, unsigned part,
                          unsigned parts) {
    const unsigned teams = kThreads / members_;
    const unsigned team = threadIdx.x / members_;
    if (team >= teams) return;
    const auto forProducts = [&](Count row, auto add) {
      const auto a = loadQuad<kConstant>(matrix + row * pitch, pair_.a, quads_);
      const auto b = loadQuad<kConstant>(matrix + row * pitch, pair_.b, quads_);
#pragma unroll
      for (unsigned n = 0; n < kQuad * kQuad; ++n)
        add(n, static_cast<Real>(a.at[n / kQuad]) * static_cast<Real>(b.at[n % kQuad]));
    };
    const Count step = parts * teams;
    if constexpr (sizeof(Real) == sizeof(double)) {
#pragma unroll 2
      for (Count row = part * teams + team; row < rows; row += step)
        forProducts(row, [&](unsigned n, Real product) { sums_[n].add(product); });
    } else {
      // Short runs of rows are summed plainly.
      constexpr unsigned kRunRows = 16;
      for (Count row = part * teams + team; row < rows;) {
        Real run[kQuad * kQuad] = {};
#pragma unroll 2
        for (unsigned k = 0; k < kRunRows && row < rows; ++k, row += step)
          forProducts(row, [&](unsigned n, Real product) { run[n] += product; });
#pragma unroll
        for (unsigned n = 0; n < kQuad * kQuad; ++n) sums_[n].add(run[n]);
      }
    }
  }

  /// Adds the thread block's sums to the upper triangle of `gram`. All threads must come.
  __device__ void addTo(double* gram) const {
    double sums[kQuad * kQuad];
#pragma unroll
    for (unsigned n = 0; n < kQuad * kQuad; ++n) sums[n] = sums_[n].value();
    sumOverTeams(sums, members_, [&](unsigned member, unsigned n, double total) {
      const QuadPair pair(firstTile_ + member);
      const unsigned i = quadColumn(pair.a, quads_, n / kQuad);
      const unsigned j = quadColumn(pair.b, quads_, n % kQuad);
      if (pair.a == pair.b && i > j) return;
      atomicAdd(gram + std::size_t{min(i, j)} * kQuad * quads_ + max(i, j), total);
    });
  }

 private:
  unsigned quads_;
  unsigned firstTile_;
  unsigned members_;
  QuadPair pair_;
  LongSum<Real> sums_[kQuad * kQuad];
};

/// The grid's x divides the tiles, and its y the rows.
template <class T, class Real>
__global__ void __launch_bounds__(kThreads, 2)
    gramKernel(const T* factor, unsigned rows, unsigned stride, double* gram) {
  GramSums<Real> sums(stride / kQuad, blockIdx.x * kThreads);
  sums.template addRows<true>(factor, std::uint64_t{rows}, stride, blockIdx.y, gridDim.y);
  sums.addTo(gram);
}

}  // namespace fibra::gpu

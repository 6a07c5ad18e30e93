#include <bit>

#include "fibra/gpu/kernels/rode.cuh"
#include "fibra/gpu/products/launchers.hpp"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {
namespace {

/// Rows of up to this mean length are very short.
constexpr std::uint64_t kVeryShortEntries = 6;
/// Narrow teams share a short row up to this many lanes, so that they read whole sectors of it.
constexpr unsigned kResidueLanes = 8;

template <class T>
TraceEvent eventOf(const SparseWork& work, const char* part, std::uint64_t rows,
                   std::uint64_t entries) {
  const bool sampled = work.kernel == Kernel::Sddmm;
  const std::uint64_t gathered = entries * work.width * sizeof(T);
  return {.name = std::string(nameOf(work.kernel)) + part,
          .bytes = rows * (sizeof(std::uint64_t) + work.width * sizeof(T)) + gathered +
                   entries * (sizeof(std::uint32_t) + (sampled ? 2 : 1) * sizeof(T)),
          .flops = entries * (2 * work.width + (sampled ? 1 : 0)),
          .rereadBytes = static_cast<std::uint64_t>(gathered * (1 - work.freshShare))};
}

template <class Product, class T>
void launchParts(ComputeStreams& streams, const SparseWork& work, SparseArguments<T> arguments,
                 unsigned teamWidth, unsigned columnBlocks) {
  const RowCounts& counts = work.counts;
  arguments.teamShift = std::countr_zero(teamWidth);
  const auto shapeFor = [&](std::uint64_t items, unsigned each, unsigned groupWidth) {
    arguments.items = items;
    arguments.groupShift = std::countr_zero(groupWidth);
    return Launch{.blocks = divideUp(divideUp(items, each) * groupWidth, kThreads),
                  .blocksInY = columnBlocks};
  };

  const auto regular = [&](Stream& stream) {
    if (work.kernel == Kernel::Spmm && !arguments.adds) {
      arguments.items = counts.sharedRows;
      launch(
          stream,
          {.name = "SpMM: clear shared rows", .bytes = counts.sharedRows * work.width * sizeof(T)},
          {.blocks = divideUp(counts.sharedRows, kWarps)}, clearSharedRowsKernel<T>, arguments);
    }
    // As many teams as cover a tile in one step, within a warp.
    const Launch shape = shapeFor(
        counts.segments, 1, std::min<unsigned>(kWarpSize, teamWidth * fibra::kTileEntries / kQuad));
    launch(stream, eventOf<T>(work, " (regular)", counts.longRows, counts.longEntries), shape,
           regularKernel<Product>, arguments);
  };
  const auto residue = [&](Stream& stream) {
    if (counts.shortRows == 0) return;
    const std::uint64_t mean = divideUp(counts.shortEntries, counts.shortRows);
    const bool veryShort = mean <= kVeryShortEntries;
    const std::uint64_t teams = std::clamp<std::uint64_t>(std::bit_floor(mean / kQuad), 1,
                                                          divideUp(kResidueLanes, teamWidth));
    const Launch shape = shapeFor(counts.longRows + counts.shortRows,
                                  veryShort ? kShortRowsPerGroup : 1, teams * teamWidth);
    launch(stream,
           eventOf<T>(work, arguments.wholeRows ? " (plain rows)" : " (residue)", counts.shortRows,
                      counts.shortEntries),
           shape, veryShort ? residueKernel<Product, true> : residueKernel<Product, false>,
           arguments);
  };
  streams.sideBySide(counts.segments > 0 && counts.shortRows > 0, regular, residue);
}

template <class T, unsigned N>
void launchInPacks(ComputeStreams& streams, const SparseWork& work,
                   const SparseArguments<T>& arguments) {
  const unsigned packs = arguments.stride / N;
  if (work.kernel == Kernel::Sddmm) {
    const unsigned teamWidth = packs <= 2 ? 1 : packs <= kQuad ? kQuad : 2 * kQuad;
    return launchParts<Sddmm<T, N>>(streams, work, arguments, teamWidth, 1);
  }
  // From two cache lines a row, two packs to a lane halve the instructions for each byte.
  if constexpr (N > 1) {
    if (packs >= kWarpSize / 2) {
      const unsigned teamWidth = std::min(std::bit_ceil(packs) / 2, kWarpSize);
      return launchParts<Spmm<T, N, 2>>(streams, work, arguments, teamWidth,
                                        divideUp(packs, 2 * teamWidth));
    }
  }
  launchParts<Spmm<T, N, 1>>(streams, work, arguments, std::bit_ceil(packs), 1);
}

}  // namespace

template <class T>
void launchSparse(ComputeStreams& streams, const SparseWork& work, SparseArguments<T> arguments) {
  if (arguments.stride == 1) return launchInPacks<T, 1>(streams, work, arguments);
  launchInPacks<T, kPackSize<T>>(streams, work, arguments);
}

template void launchSparse(ComputeStreams&, const SparseWork&, SparseArguments<float>);
template void launchSparse(ComputeStreams&, const SparseWork&, SparseArguments<double>);

}  // namespace fibra::gpu

#include <bit>

#include "fibra/gpu/kernels/masked_spgemm.cuh"
#include "fibra/gpu/kernels/spgemm_bitmap.cuh"
#include "fibra/gpu/products/launchers.hpp"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {
namespace {

/// A thread block takes several rows while their tables fit in this.
constexpr unsigned kTableBytes = 32 << 10;
/// Two thread blocks with such a window fit on a multiprocessor of an A100.
constexpr unsigned kWindowBytes = 80 << 10;

template <class T, bool kNumeric>
void launchBin(Stream& stream, const SpgemmWork& work, unsigned number,
               SpgemmArguments<T> arguments) {
  constexpr unsigned kEntryBytes = sizeof(std::uint32_t) + (kNumeric ? sizeof(T) : 0);
  const RowBin& bin = work.bins[number];
  if (bin.rows == 0) return;
  for (unsigned k = 0; k < number; ++k) arguments.rows += work.bins[k].rows;
  arguments.rowCount = bin.rows;

  const bool hashed = number < kHashBins;
  Launch shape{.blocks = bin.rows};
  if (hashed) {
    arguments.tableSize = kFewestSlots << number;
    arguments.lanes = std::clamp(arguments.tableSize / 8, 8U, kWarpSize);
    if (kThreads / arguments.lanes * arguments.tableSize * kEntryBytes > kTableBytes) {
      arguments.lanes = shape.threads = std::min(kThreads, arguments.tableSize / 4);
    }
    const unsigned groups = shape.threads / arguments.lanes;
    shape.blocks = divideUp(bin.rows, groups);
    shape.sharedBytes = groups * arguments.tableSize * kEntryBytes;
  } else {
    const unsigned words = std::min(kWindowBytes, stream.device().sharedBytesLimit) / 4;
    arguments.tableSize =
        std::min<std::uint64_t>(divideUp(work.columns, 32), (words - kWindowExtraWords) / 2);
    arguments.lanes = kThreads;
    shape.sharedBytes = 4 * (2 * arguments.tableSize + kWindowExtraWords);
  }
  arguments.teamWidth = std::min<std::uint64_t>(std::bit_ceil(bin.products / bin.entries),
                                                std::min(arguments.lanes, kWarpSize));

  const std::uint64_t gathered = bin.products * kEntryBytes + bin.entries * sizeof(std::uint64_t);
  launch(stream,
         {.name = std::string(kNumeric ? "SpGEMM numeric" : "SpGEMM symbolic") +
                  (hashed ? " (hash)" : " (bitmap)"),
          .bytes = 2 * bin.rows * sizeof(std::uint64_t) +
                   (bin.entries + bin.results) * kEntryBytes + gathered,
          .flops = kNumeric ? 2 * bin.products : 0,
          .rereadBytes = static_cast<std::uint64_t>(gathered * (1 - work.freshShare))},
         shape, hashed ? hashRowsKernel<T, kNumeric> : bitmapRowsKernel<T, kNumeric>, arguments);
}

}  // namespace

template <class T>
void launchSpgemm(ComputeStreams& streams, const SpgemmWork& work, SpgemmArguments<T> arguments) {
  const auto launchOne = work.numeric ? launchBin<T, true> : launchBin<T, false>;
  // The longest rows start first, and the others fill the device around them.
  streams.sideBySide(
      work.bins[kHashBins].rows > 0,
      [&](Stream& stream) { launchOne(stream, work, kHashBins, arguments); },
      [&](Stream& stream) {
        for (unsigned bin = kHashBins; bin-- > 0;) launchOne(stream, work, bin, arguments);
      });
}

template <class T>
void launchMasked(Stream& stream, const MaskedWork& work, MaskedArguments<T> arguments) {
  constexpr unsigned kFewestLanes = 4;
  const std::uint64_t pairs = arguments.pairCount;
  arguments.lanes = std::clamp<std::uint64_t>(std::bit_ceil(work.shorterEntries / pairs),
                                              kFewestLanes, kWarpSize);
  const std::uint64_t gathered = 4 * pairs * sizeof(std::uint64_t) + work.probes * sizeof(Index) +
                                 work.shorterEntries * (sizeof(Index) + sizeof(T));
  launch(stream,
         {.name = "Masked SpGEMM",
          .bytes = pairs * (sizeof(RowPair) + sizeof(T)) + gathered,
          .flops = 2 * work.shorterEntries,
          .rereadBytes = gathered - std::min(gathered, work.operandBytes)},
         {.blocks = divideUp(pairs, kThreads / arguments.lanes)}, maskedDotKernel<T>, arguments);
}

template void launchMasked(Stream&, const MaskedWork&, MaskedArguments<float>);
template void launchMasked(Stream&, const MaskedWork&, MaskedArguments<double>);
template void launchSpgemm(ComputeStreams&, const SpgemmWork&, SpgemmArguments<float>);
template void launchSpgemm(ComputeStreams&, const SpgemmWork&, SpgemmArguments<double>);

}  // namespace fibra::gpu

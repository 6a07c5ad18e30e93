#include <bit>
#include <limits>

#include "fibra/gpu/kernels/columns.cuh"
#include "fibra/gpu/kernels/hals.cuh"
#include "fibra/gpu/kernels/poisson.cuh"
#include "fibra/gpu/kernels/row_solve.cuh"
#include "fibra/gpu/kernels/ttmc.cuh"
#include "fibra/gpu/methods/launchers.hpp"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {
namespace {

/// For a kernel that reads so many entries, gathers the other modes' rows for them, and moves
/// `ownElements` more.
template <class T>
TraceEvent gatherEvent(const char* name, const SortedView<T>& piece, std::uint64_t entries,
                       double freshShare, std::uint64_t ownElements, std::uint64_t flops) {
  std::uint64_t gathered = 0;
  for (unsigned k = 1; k < piece.order; ++k) gathered += entries * piece.ranks[k] * sizeof(T);
  return {.name = name,
          .bytes = entries * (sizeof(T) + 4 * piece.order) + gathered + ownElements * sizeof(T),
          .flops = flops,
          .rereadBytes = static_cast<std::uint64_t>(gathered * (1 - freshShare))};
}

/// Runs are long, which saves atomics, as far as they still fill the device.
template <class T>
EntryTeams teamsFor(const SortedView<T>& piece, const Device& device) {
  constexpr unsigned kThreadsPerMultiprocessor = 2048;
  const unsigned width = std::clamp(std::bit_ceil(piece.quads()), kQuad, kWarpSize);
  const unsigned teams = device.multiprocessors * kThreadsPerMultiprocessor / width;
  return {width, kQuad * std::clamp(piece.entries / kQuad / teams, 4U, 32U)};
}

std::uint64_t blocksFor(EntryTeams teams, unsigned entries) {
  return divideUp(entries, kThreads / teams.width * teams.runEntries);
}

template <class T>
Launch overPacks(FactorView<T> factor) {
  return {.blocks = divideUp(factor.packs(), kThreads), .persistent = true};
}

}  // namespace

template <class T>
void MethodKernels<T>::hals(Stream& stream, HalsArguments<T> arguments, unsigned rank) {
  constexpr unsigned kTileBytes = 40 << 10;  // Several thread blocks then share a multiprocessor.
  const unsigned rowBytes = 2 * sharedPitch<T>(arguments.stride) * sizeof(T);
  const unsigned sumBytes = std::max(kThreads, arguments.stride) * sizeof(double);
  const unsigned limit = stream.device().sharedBytesLimit;
  if (rowBytes + sumBytes > limit) {
    throw DoesNotFit("At rank " + std::to_string(rank) +
                     " a row outgrows the GPU's shared memory. Compute on the CPU.");
  }
  const unsigned warps = std::clamp(kTileBytes / rowBytes / kWarpSize, 1U, kWarps);
  arguments.tileRows = std::min(warps * kWarpSize, (limit - sumBytes) / rowBytes);
  const std::uint64_t elements = std::uint64_t{arguments.rows} * rank;
  inLaunches(stream,
             {.name = "Non-negative update",
              .bytes = 3 * elements * sizeof(T),
              .flops = elements * (2 * rank * arguments.sweeps + 3)},
             sizeof(T), arguments.rows, [&](TraceEvent event, std::uint64_t first, unsigned count) {
               HalsArguments<T> part = arguments;
               part.result += first * part.stride;
               part.factor += first * part.stride;
               part.rows = count;
               launch(stream, std::move(event),
                      {.blocks = divideUp(count, part.tileRows),
                       .threads = warps * kWarpSize,
                       .sharedBytes = part.tileRows * rowBytes + sumBytes,
                       .persistent = true},
                      halsKernel<T>, part);
             });
}

template <class T>
void MethodKernels<T>::entrySums(Stream& stream, const SortedView<T>& piece, double freshShare,
                                 const T* weights, double floor, bool withLog, double* totals) {
  const EntryTeams teams = teamsFor(piece, stream.device());
  const std::uint64_t columns = std::uint64_t{piece.entries} * piece.ranks[0];
  launch(stream,
         gatherEvent("Entry sums", piece, piece.entries, freshShare,
                     std::uint64_t{piece.rows} * piece.ranks[0], columns * piece.order),
         {.blocks = blocksFor(teams, piece.entries),
          .sharedBytes = kEntrySumCount * kWarps * sizeof(double)},
         entrySumsKernel<T>, piece, teams, weights, floor, withLog, totals);
}

template <class T>
void MethodKernels<T>::lift(Stream& stream, FactorView<T> factor, const std::uint8_t* marks,
                            double stuckBelow, double amount) {
  launch(stream,
         {.name = "Poisson: lift",
          .bytes = factor.packs() + 2 * factor.elements() * sizeof(T),
          .flops = factor.elements()},
         overPacks(factor), liftKernel<T>, factor.values, marks, factor.packs(), stuckBelow,
         amount);
}

template <class T>
void MethodKernels<T>::addPhi(Stream& stream, const SortedView<T>& piece, double freshShare,
                              Gate gate, double floor, T* phi) {
  const EntryTeams teams = teamsFor(piece, stream.device());
  const std::uint64_t columns = std::uint64_t{piece.entries} * piece.ranks[0];
  launch(stream,
         gatherEvent("Poisson: Phi", piece, piece.entries, freshShare,
                     2 * std::uint64_t{piece.rows} * piece.ranks[0], columns * (piece.order + 2)),
         {.blocks = blocksFor(teams, piece.entries),
          .blocksInY = static_cast<unsigned>(divideUp(piece.quads(), kWarpSize))},
         phiKernel<T>, piece, teams, gate, static_cast<T>(floor), phi);
}

template <class T>
void MethodKernels<T>::violation(Stream& stream, FactorView<T> factor, const T* phi, Gate gate,
                                 double valueScale, std::uint8_t* marks, double* largest) {
  launch(stream,
         {.name = "Poisson: violation",
          .bytes = factor.packs() + 2 * factor.elements() * sizeof(T),
          .flops = 2 * factor.elements()},
         overPacks(factor), violationKernel<T>, factor.values, phi, factor.packs(), gate,
         static_cast<T>(std::min<double>(1 / valueScale, std::numeric_limits<T>::max())), marks,
         largest);
}

template <class T>
void MethodKernels<T>::applyPhi(Stream& stream, FactorView<T> factor, T* phi, Gate gate) {
  launch(stream,
         {.name = "Poisson: update",
          .bytes = 4 * factor.elements() * sizeof(T),
          .flops = factor.elements()},
         overPacks(factor), applyPhiKernel<T>, factor.values, phi, factor.packs(), gate);
}

template <class T>
void MethodKernels<T>::addColumnSums(Stream& stream, FactorView<T> factor, bool squares,
                                     double* totals) {
  constexpr unsigned kLeastRowsPerBlock = 256;
  const unsigned stride = factor.columns.stride();
  launch(
      stream,
      {.name = "Column sums", .bytes = factor.elements() * sizeof(T), .flops = factor.elements()},
      {.blocks = divideUp(factor.rows, kLeastRowsPerBlock),
       .blocksInY = static_cast<unsigned>(divideUp(stride / kPackSize<T>, kThreads)),
       .sharedBytes = 3 * kThreads * kPackSize<T> * sizeof(double),
       .persistent = true},
      squares ? columnSumsKernel<T, 3> : columnSumsKernel<T, 1>, factor.values, factor.rows, stride,
      totals);
}

template <class T>
void MethodKernels<T>::draw(Stream& stream, FactorView<T> factor, const RandomColumns& columns) {
  const std::uint64_t elements = factor.rows * columns.count;
  launch(stream, {.name = "Random start", .bytes = elements * sizeof(T), .flops = elements},
         overPacks(factor), drawKernel<T>, factor.values, factor.rows, factor.columns.stride(),
         columns);
}

template <class T>
void MethodKernels<T>::extrapolate(Stream& stream, FactorView<T> factor, T* copy,
                                   const double* scales, const Extrapolation& how) {
  launch(stream,
         {.name = "Extrapolate",
          .bytes = 4 * factor.elements() * sizeof(T),
          .flops = 4 * factor.elements()},
         overPacks(factor), extrapolateKernel<T>, factor.values, copy, factor.rows,
         factor.columns.stride(), scales, how);
}

template <class T>
void MethodKernels<T>::addSketch(Stream& stream, FactorView<T> factor, T* sketch) {
  launch(
      stream,
      {.name = "Sketch factor", .bytes = factor.elements() * sizeof(T), .flops = factor.elements()},
      overPacks(factor), sketchKernel<T>, factor.values, factor.rows, factor.columns.stride(),
      sketch);
}

template <class T>
void MethodKernels<T>::solveRows(Stream& stream, SolveArguments<T> arguments, Parts parts,
                                 double freshShare) {
  constexpr unsigned kThreadsOfSmallGroups = 128;
  const SortedView<T>& piece = arguments.piece;
  const std::uint64_t rank = piece.ranks[0];
  const unsigned lanes =
      std::min(kThreads, std::bit_ceil(std::max(gramTiles(piece.quads()), kQuad * piece.quads())));
  const unsigned groups = lanes > kWarpSize ? 1 : kThreadsOfSmallGroups / lanes;
  arguments.parts = parts.parts;
  arguments.count = parts.count;
  arguments.lanes = lanes;

  const std::uint64_t solving = arguments.sweeps == 0 ? rank * rank * (rank + 6) / 3
                                                      : 2 * (arguments.sweeps + 1) * rank * rank;
  TraceEvent event =
      gatherEvent(parts.entries > 0 ? "Row solves" : "Row solves: long rows", piece, parts.entries,
                  freshShare, parts.wholeRows * rank,
                  parts.entries * rank * (rank + piece.order + 1) + parts.wholeRows * solving);
  const std::uint64_t slots = parts.entries > 0 ? parts.count - parts.wholeRows : 2 * parts.count;
  event.bytes += parts.count * sizeof(RowPart) + slots * equationCells(rank) * sizeof(double);
  launch(stream, event,
         {.blocks = divideUp(parts.count, groups),
          .threads = groups * lanes,
          .sharedBytes = groups * solveCells(rank) * unsigned{sizeof(double)}},
         solveRowsKernel<T>, arguments);
}

template <class T>
void MethodKernels<T>::clearUnusedRows(Stream& stream, FactorView<T> factor, const unsigned* used,
                                       std::uint64_t unusedRows) {
  if (unusedRows == 0) return;
  const unsigned stride = factor.columns.stride();
  launch(stream,
         {.name = "Row solves: clear empty rows",
          .bytes = divideUp(factor.rows, 8) + unusedRows * stride * sizeof(T)},
         {.blocks = divideUp(factor.rows, kThreads / kQuad)}, clearUnusedRowsKernel<T>,
         factor.values, used, factor.rows, stride);
}

template <class T>
void MethodKernels<T>::ttmc(Stream& stream, TtmcArguments<T> arguments, Parts parts,
                            double freshShare) {
  const SortedView<T>& piece = arguments.piece;
  std::uint64_t cells = 1;
  arguments.tiles = 1;
  for (unsigned k = 1; k < piece.order; ++k) {
    cells *= piece.ranks[k];
    arguments.tiles *= k + 2 < piece.order ? piece.ranks[k] : piece.quads(k);
  }
  arguments.parts = parts.parts;
  arguments.count = parts.count;
  launch(stream,
         gatherEvent("TTMc", piece, parts.entries, freshShare, parts.count * cells,
                     2 * cells * parts.entries),
         {.blocks = divideUp(std::uint64_t{parts.count} * arguments.tiles, kThreads)},
         ttmcKernel<T>, arguments);
}

template <class T>
void MethodKernels<T>::addShare(Stream& stream, const T* share, std::uint64_t count,
                                double* total) {
  launch(stream,
         {.name = "Add panel's share",
          .bytes = count * (sizeof(T) + 2 * sizeof(double)),
          .flops = count},
         {.blocks = divideUp(count, kThreads)}, addShareKernel<T>, share, count, total);
}

template struct MethodKernels<float>;
template struct MethodKernels<double>;

}  // namespace fibra::gpu

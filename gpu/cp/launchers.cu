#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/kernels/arithmetic.cuh"
#include "fibra/gpu/kernels/copy.cuh"
#include "fibra/gpu/kernels/mttkrp.cuh"
#include "fibra/gpu/kernels/update.cuh"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {

template <class T>
void launchMttkrp(Stream& stream, MttkrpArguments<T> arguments, std::uint64_t pieceBytes,
                  double freshShare) {
  arguments.teamWidth = teamWidthFor<T>(arguments.rank);

  const bool hierarchical = arguments.cachedRows > 0 || arguments.copies > 1;
  const unsigned cacheBytes = arguments.cachedRows * arguments.stride * sizeof(T);
  // Each entry gathers a row of every other factor and adds to one row of the result.
  const std::uint64_t operands =
      std::uint64_t{arguments.piece.entries} * arguments.order * arguments.rank;
  launch(stream,
         {.name = hierarchical ? "MTTKRP (hierarchical)" : "MTTKRP (register)",
          .bytes = pieceBytes + operands * sizeof(T),
          .flops = operands,
          .rereadBytes = static_cast<std::uint64_t>(operands * sizeof(T) * (1 - freshShare)),
          .mode = arguments.modes[0].position + 1U},
         {.blocks = divideUp(arguments.piece.entries, kTileEntries),
          .sharedBytes = tileBytes(arguments.order, sizeof(T)) + cacheBytes,
          .persistent = hierarchical},
         hierarchical ? mttkrpKernel<T, true> : mttkrpKernel<T, false>, arguments);
}

template <class T>
void launchAddCopies(Stream& stream, const MttkrpArguments<T>& arguments) {
  if (arguments.copies == 1) return;
  const std::uint64_t elements = arguments.copyElements;
  launch(stream,
         {.name = "MTTKRP: add copies",
          .bytes = (arguments.copies + 1) * elements * sizeof(T),
          .flops = arguments.copies * elements},
         {.blocks = divideUp(elements, kThreads), .persistent = true}, addCopiesKernel<T>,
         arguments.result, elements, arguments.copies);
}

template <class T>
void launchUpdate(Stream& stream, Columns columns, unsigned rows, const T* result,
                  const T* transform, T* factor, double* sums) {
  const UpdateTile tile{columns.panelQuads()};
  const bool onePanel = columns.panels() == 1;
  const std::uint64_t elements = std::uint64_t{rows} * columns.rank;
  const unsigned stagedBytes = tile.rows() * tile.pitch() * sizeof(double);
  const bool narrow = isNarrow<T>(stream.device(), rows);
  const auto kernel =
      narrow ? (onePanel ? updateKernel<T, T, true> : updateKernel<T, T, false>)
             : (onePanel ? updateKernel<T, double, true> : updateKernel<T, double, false>);
  inLaunches(stream,
             {.name = "Factor update",
              .bytes = (columns.panels() + 1) * elements * sizeof(T),
              .flops = elements * (onePanel ? 3 : 2) * (columns.rank + 1),
              .rereadBytes = (columns.panels() - 1) * elements * sizeof(T)},
             narrow ? sizeof(T) : sizeof(double), rows,
             [&](TraceEvent event, std::uint64_t first, unsigned count) {
               const UpdateArguments<T> arguments{
                   .result = result + first * columns.stride(),
                   .transform = transform,
                   .factor = factor + first * columns.stride(),
                   .gram = sums,
                   .innerProducts = sums + columns.sumCount() - columns.stride(),
                   .rows = count,
                   .tiles = static_cast<unsigned>(divideUp(count, tile.rows())),
                   .stride = columns.stride(),
                   .panelQuads = tile.quads};
               launch(stream, std::move(event),
                      {.blocks = arguments.tiles,
                       .blocksInY = columns.panels(),
                       .sharedBytes = std::max(stagedBytes, unsigned{kTeamSumBytes}),
                       .persistent = true},
                      kernel, arguments);
             });
  if (!onePanel) launchGram(stream, columns, rows, factor, sums);
}

template <class T>
void launchGram(Stream& stream, Columns columns, unsigned rows, const T* factor, double* sums,
                bool wide) {
  constexpr unsigned kLeastRowsPerBlock = 64;
  constexpr unsigned kBlocksPerMultiprocessor = 4;
  const bool narrow = !wide && isNarrow<T>(stream.device(), rows);
  const std::uint64_t tileBlocks = divideUp(gramTiles(columns.quads()), kThreads);
  const std::uint64_t elements = std::uint64_t{rows} * columns.rank;
  inLaunches(
      stream,
      {.name = "Gram", .bytes = elements * sizeof(T), .flops = elements * (columns.rank + 1)},
      narrow ? sizeof(T) : sizeof(double), rows,
      [&](TraceEvent event, std::uint64_t first, unsigned count) {
        const std::uint64_t rowBlocks = std::min(
            divideUp(count, kLeastRowsPerBlock),
            divideUp(kBlocksPerMultiprocessor * stream.device().multiprocessors, tileBlocks));
        launch(stream, std::move(event),
               {.blocks = tileBlocks,
                .blocksInY = static_cast<unsigned>(rowBlocks),
                .sharedBytes = kTeamSumBytes},
               narrow ? gramKernel<T, T> : gramKernel<T, double>, factor + first * columns.stride(),
               count, columns.stride(), sums);
      });
}

template <class T>
void launchScaleColumns(Stream& stream, Columns columns, unsigned rows, T* factor,
                        const double* scales) {
  const std::uint64_t elements = std::uint64_t{rows} * columns.stride();
  launch(stream, {.name = "Scale columns", .bytes = 2 * elements * sizeof(T), .flops = elements},
         {.blocks = divideUp(elements, kThreads), .persistent = true}, scaleColumnsKernel<T>,
         factor, elements, columns.stride(), scales);
}

template <class T>
void launchCopyRows(Stream& stream, const std::string& name, T* to, std::uint64_t toStride,
                    const T* from, std::uint64_t fromStride, std::uint64_t rows) {
  launch(stream, {.name = name, .kind = EventKind::Copy, .bytes = rows * toStride * sizeof(T)},
         {.blocks = divideUp(rows * toStride, kThreads), .persistent = true}, copyRowsKernel<T>, to,
         toStride, from, fromStride, rows);
}

void launchCopyShifted(Stream& stream, std::string name, std::uint64_t* to,
                       const std::uint64_t* from, std::uint64_t count, std::uint64_t shift) {
  launch(stream, {.name = std::move(name), .kind = EventKind::Copy, .bytes = count * sizeof(*to)},
         {.blocks = divideUp(count, kThreads), .persistent = true},
         copyShiftedKernel<std::uint64_t>, to, from, count, shift);
}

template <class T>
double launchArithmetic(Stream& stream, unsigned rounds, T* sink) {
  constexpr std::uint64_t kBlocksPerMultiprocessor = 8;
  const std::uint64_t blocks = kBlocksPerMultiprocessor * stream.device().multiprocessors;
  const std::uint64_t flops = 2 * blocks * kThreads * rounds * kRoundOperations;
  launch(stream, {.name = "Arithmetic", .flops = flops}, {.blocks = blocks}, arithmeticKernel<T>,
         rounds, T{0.5}, sink);
  return static_cast<double>(flops);
}

template void launchCopyRows(Stream&, const std::string&, float*, std::uint64_t, const float*,
                             std::uint64_t, std::uint64_t);
template void launchCopyRows(Stream&, const std::string&, double*, std::uint64_t, const double*,
                             std::uint64_t, std::uint64_t);
template double launchArithmetic(Stream&, unsigned, float*);
template double launchArithmetic(Stream&, unsigned, double*);
template void launchMttkrp(Stream&, MttkrpArguments<float>, std::uint64_t, double);
template void launchMttkrp(Stream&, MttkrpArguments<double>, std::uint64_t, double);
template void launchAddCopies(Stream&, const MttkrpArguments<float>&);
template void launchAddCopies(Stream&, const MttkrpArguments<double>&);
template void launchUpdate(Stream&, Columns, unsigned, const float*, const float*, float*, double*);
template void launchUpdate(Stream&, Columns, unsigned, const double*, const double*, double*,
                           double*);
template void launchGram(Stream&, Columns, unsigned, const float*, double*, bool);
template void launchGram(Stream&, Columns, unsigned, const double*, double*, bool);
template void launchScaleColumns(Stream&, Columns, unsigned, float*, const double*);
template void launchScaleColumns(Stream&, Columns, unsigned, double*, const double*);

}  // namespace fibra::gpu

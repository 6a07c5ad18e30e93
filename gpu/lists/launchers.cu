#include "fibra/gpu/cp/launchers.hpp"
#include "fibra/gpu/kernels/reorder.cuh"
#include "fibra/gpu/kernels/row_list.cuh"
#include "fibra/gpu/lists/launchers.hpp"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {

template <class T>
void launchRowList(Stream& stream, const TraceEvent& event, ListArguments<T> arguments) {
  arguments.sums.order = arguments.list.width + 1;
  arguments.sums.teamWidth = teamWidthFor<T>(arguments.sums.rank);
  inLaunches(stream, event, sizeof(T), divideUp(arguments.list.items, kTileEntries),
             [&](TraceEvent share, unsigned first, std::uint64_t tiles) {
               arguments.firstTile = first;
               launch(stream, std::move(share),
                      {.blocks = tiles, .sharedBytes = tileBytes(arguments.sums.order, sizeof(T))},
                      rowListKernel<T>, arguments);
             });
}

void launchTupleKeys(Stream& stream, const TupleKey& key, std::uint32_t* order, bool restart,
                     std::uint32_t* keys) {
  launch(stream,
         {.name = "Sort tensor: keys", .bytes = std::uint64_t{4} * key.entries * (key.modes + 2)},
         {.blocks = divideUp(key.entries, kThreads)}, tupleKeyKernel, key, order, restart, keys);
}

template <class T>
void launchReorder(Stream& stream, const T* from, const std::uint32_t* order, unsigned count,
                   T* to) {
  launch(stream, {.name = "Sort tensor: values", .bytes = count * (4 + 2 * sizeof(T))},
         {.blocks = divideUp(count, kThreads)}, reorderKernel<T>, from, order, count, to);
}

template <class T>
void launchPiece(Stream& stream, const PieceArguments<T>& arguments) {
  launch(stream,
         {.name = "Sort tensor: piece",
          .bytes = arguments.count * (4 + 2 * (sizeof(T) + 4 * arguments.modes))},
         {.blocks = divideUp(arguments.count, kThreads)}, pieceKernel<T>, arguments);
}

void launchRowStarts(Stream& stream, const std::uint32_t* keys, unsigned count, std::uint64_t rows,
                     std::uint32_t* starts) {
  launch(stream, {.name = "Sort tensor: rows", .bytes = 4 * (rows + count)},
         {.blocks = divideUp(rows + 1, kThreads), .persistent = true}, rowStartsKernel, keys, count,
         rows, starts);
}

template void launchPiece(Stream&, const PieceArguments<float>&);
template void launchPiece(Stream&, const PieceArguments<double>&);
template void launchRowList(Stream&, const TraceEvent&, ListArguments<float>);
template void launchRowList(Stream&, const TraceEvent&, ListArguments<double>);
template void launchReorder(Stream&, const float*, const std::uint32_t*, unsigned, float*);
template void launchReorder(Stream&, const double*, const std::uint32_t*, unsigned, double*);

}  // namespace fibra::gpu

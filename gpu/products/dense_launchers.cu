#include "fibra/gpu/kernels/cross_product.cuh"
#include "fibra/gpu/kernels/tall_product.cuh"
#include "fibra/gpu/products/launchers.hpp"
#include "fibra/gpu/runtime/launch.cuh"

namespace fibra::gpu {
namespace {

constexpr unsigned kSquareTile = 64;
constexpr unsigned kThinTileRows = 128;
static_assert(kTinyWidth <= kSquareTile && kThinWidth / kQuad * kThinTileRows / kQuad <= kThreads);

template <class T>
class DenseLauncher {
 public:
  DenseLauncher(Stream& stream, const DenseWork<T>& work)
      : stream_(stream),
        work_(work),
        sizes_(work.sizes),
        kernel_(work.tiled ? Kernel::Dense : sizes_.kernel) {
    arguments_.a = work.a;
    arguments_.b = work.b;
    arguments_.result = work.result;
    arguments_.rows = sizes_.rows;
    arguments_.inner = sizes_.inner;
    arguments_.aStride = strideOf(kernel_, work.transposed ? sizes_.rows : sizes_.inner, sizeof(T));
    arguments_.bStride = strideOf(kernel_, sizes_.columns, sizeof(T));
    arguments_.quads = tileSide(sizes_.columns) / kQuad;
    arguments_.columnTiles = divideUp(sizes_.columns, kQuad * arguments_.quads);
    arguments_.adds = work.adds;
  }

  void run() {
    if (work_.transposed) return runCross();
    if (kernel_ == Kernel::Tsm2L) return runTinyRight();
    runChunked();
  }

 private:
  using Function = void (*)(DenseArguments<T>);

  unsigned tileSide(std::uint64_t length) const {
    return work_.tiled ? kSquareTile : std::min<std::uint64_t>(kSquareTile, roundUp(length, kQuad));
  }
  /// The rows of a tile that the threads stage with one pack each.
  static unsigned rowsAtOnce(unsigned columns) { return kThreads / (columns / kPackSize<T>); }
  std::uint64_t rowTiles() const { return divideUp(sizes_.rows, arguments_.tileRows); }

  void start(const Launch& shape, Function function, std::uint64_t readsOfB) {
    const bool symmetric = work_.symmetric();
    const std::uint64_t a = sizes_.rows * sizes_.inner * sizeof(T);
    const std::uint64_t b = symmetric ? 0 : sizes_.inner * sizes_.columns * sizeof(T);
    const std::uint64_t reread = a * (arguments_.columnTiles - 1) + b * (readsOfB - 1);
    launch(
        stream_,
        {.name = std::string(nameOf(kernel_)),
         .bytes = a + b + sizes_.rows * sizes_.columns * sizeof(T) + reread,
         .flops = sizes_.rows * sizes_.inner * (symmetric ? sizes_.rows + 1 : 2 * sizes_.columns),
         .rereadBytes = reread},
        shape, function, arguments_);
  }

  /// Where tiles are too few to give each multiprocessor `blocksEach`, several thread blocks share
  /// a tile's chunks, at least `leastChunks` to each, and add to the result.
  void startSplit(Function function, unsigned sharedBytes, unsigned blocksEach,
                  unsigned leastChunks) {
    const std::uint64_t tiles = rowTiles() * arguments_.columnTiles;
    const std::uint64_t splits =
        std::max<std::uint64_t>(1, std::min(blocksEach * stream_.device().multiprocessors / tiles,
                                            sizes_.inner / (arguments_.chunk * leastChunks)));
    if (splits > 1 && !arguments_.adds) {
      stream_.zero(work_.result, sizes_.rows * arguments_.bStride * sizeof(T),
                   std::string(nameOf(kernel_)) + ": clear result");
      arguments_.adds = true;
    }
    start({.blocks = tiles, .blocksInY = static_cast<unsigned>(splits), .sharedBytes = sharedBytes},
          function, rowTiles());
  }

  void runTinyRight() {
    const unsigned inner = arguments_.chunk = arguments_.aStride;
    const unsigned bytesOfB = inner * kQuad * arguments_.quads * sizeof(T);
    const unsigned rowBytes = sharedPitch<T>(inner) * sizeof(T);
    const unsigned rows = std::min(kStageDepth * rowsAtOnce(inner),
                                   (stream_.device().sharedBytesLimit - bytesOfB) / rowBytes);
    arguments_.tileRows = rows / kQuad * kQuad;
    // Four rows to a thread save reads of shared memory, unless they leave most threads idle.
    const bool fourRows = rows / kQuad * arguments_.quads >= kThreads / 2;
    start({.blocks = rowTiles(),
           .sharedBytes = arguments_.tileRows * rowBytes + bytesOfB,
           .persistent = true},
          fourRows ? tinyRightKernel<T, kQuad> : tinyRightKernel<T, 1>, 1);
  }

  void runChunked() {
    const bool thin = kernel_ == Kernel::Tsm2;
    arguments_.chunk = kChunkPacks * kPackSize<T>;
    arguments_.tileRows = thin ? kThinTileRows : kSquareTile;
    const Function function = !thin ? chunkedKernel<T, kQuad, 4, 4>
                              : kThinTileRows * arguments_.quads <= kThreads
                                  ? chunkedKernel<T, 1, kStageDepth, 2>
                                  : chunkedKernel<T, kQuad, kStageDepth, 2>;
    const unsigned elements = arguments_.tileRows * sharedPitch<T>(arguments_.chunk) +
                              arguments_.chunk * kQuad * arguments_.quads;
    startSplit(function, elements * sizeof(T), 8, 8);
  }

  void runCross() {
    const bool symmetric = work_.symmetric();
    arguments_.tileRows = tileSide(sizes_.rows);
    arguments_.chunk = (symmetric ? kStageDepth : kStageDepth / 2) *
                       rowsAtOnce(std::max(arguments_.tileRows, kQuad * arguments_.quads));
    static_assert(kStageDepth * kThreads * 16 <= kTeamSumBytes);
    startSplit(symmetric ? crossKernel<T, true> : crossKernel<T, false>, kTeamSumBytes, 2, 2);
  }

  Stream& stream_;
  const DenseWork<T>& work_;
  const ProductSizes& sizes_;
  Kernel kernel_;
  DenseArguments<T> arguments_{};
};

}  // namespace

template <class T>
void launchDense(Stream& stream, const DenseWork<T>& work) {
  DenseLauncher<T>(stream, work).run();
}

template void launchDense(Stream&, const DenseWork<float>&);
template void launchDense(Stream&, const DenseWork<double>&);

}  // namespace fibra::gpu

#include "fibra/distributed/tile.hpp"

#include <algorithm>

namespace fibra::distributed {
namespace {

template <class T>
std::span<const T> arrayAt(const std::byte* place, std::size_t count) {
  return {reinterpret_cast<const T*>(place), count};
}

template <class T>
Buffer<T> bufferOf(std::span<const T> values) {
  Buffer<T> buffer(values.size());
  std::ranges::copy(values, buffer.begin());
  return buffer;
}

}  // namespace

void pack(const TileView& tile, Buffer<std::byte>& bytes) {
  if (tile.matrix.entries() == 0) return;
  const std::size_t start = bytes.size();
  bytes.resize(start + tile.size().bytes());
  std::byte* place = &bytes[start];
  for (const auto part : {std::as_bytes(tile.matrix.values), std::as_bytes(tile.matrix.offsets),
                          std::as_bytes(tile.matrix.indices), std::as_bytes(tile.rows),
                          std::as_bytes(tile.columns)}) {
    place = std::copy_n(part.data(), part.size(), place);
  }
}

TileView viewOf(const std::byte* packed, const TileSize& size, std::size_t width) {
  return {arrayAt<Index>(packed + size.rowsAt(), size.rows),
          arrayAt<Index>(packed + size.columnsAt(), size.columns),
          {width, arrayAt<std::uint64_t>(packed + size.offsetsAt(), size.rows + 1),
           arrayAt<Index>(packed + size.indicesAt(), size.entries),
           arrayAt<double>(packed, size.entries)}};
}

Tile copyOf(const TileView& tile) {
  const SparseView& matrix = tile.matrix;
  return {bufferOf(tile.rows),
          bufferOf(tile.columns),
          {matrix.columns, bufferOf(matrix.offsets), bufferOf(matrix.indices),
           bufferOf(matrix.values)}};
}

SparseView sliceOf(const SparseView& matrix, std::size_t first, std::size_t last,
                   Buffer<std::uint64_t>& offsets) {
  const std::uint64_t start = matrix.offsets[first];
  offsets.resize(last - first + 1);
  for (std::size_t i = first; i <= last; ++i) offsets[i - first] = matrix.offsets[i] - start;
  return {matrix.columns, offsets, matrix.indices.subspan(start, offsets.back()),
          matrix.values.subspan(start, offsets.back())};
}

void forEachRun(std::span<const Index> indices,
                const std::function<void(std::size_t, std::size_t)>& run) {
  for (std::size_t first = 0, last = 0; first < indices.size(); first = last) {
    ++last;
    while (last < indices.size() && indices[last] == indices[last - 1] + 1) ++last;
    run(first, last - first);
  }
}

}  // namespace fibra::distributed

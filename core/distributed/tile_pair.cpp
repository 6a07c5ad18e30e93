#include "fibra/distributed/tile_pair.hpp"

namespace fibra::distributed {
namespace {

/// Without copying what it held.
template <class T>
T* resized(Buffer<T>& buffer, std::size_t size) {
  if (size > buffer.capacity()) buffer = Buffer<T>();
  buffer.resize(size);
  return buffer.data();
}

}  // namespace

std::byte* TilePair::roomFor(const TilePlace& place, std::uint64_t bytes,
                             Buffer<std::byte>& buffer) {
  std::byte* own = store_.arena().local(place.address);
  return own != nullptr ? own : resized(buffer, bytes);
}

void TilePair::fetch(const Task& task, bool wholeTiles) {
  Arena& arena = store_.arena();
  const TilePlace& a = store_.left(task);
  const TilePlace& b = store_.right(task);
  const bool remoteA = arena.local(a.address) == nullptr;
  const bool remoteB = arena.local(b.address) == nullptr;
  std::optional<Ledger::Scope> scope;
  if (remoteA || remoteB) scope.emplace(store_.ledger(), Step::Get);

  task_ = task;
  gathered_ = remoteB && !wholeTiles;
  left_ = roomFor(a, a.size.bytes(), leftBuffer_);
  const std::uint64_t list = a.size.columnsAt();
  if (remoteA) arena.get(a.address + list, left_ + list, a.size.bytes() - list);
  if (gathered_) {
    if (remoteA) arena.finish(a.address.process);
    store_.dense() ? gatherDense(left().columns) : gatherSparse(left().columns);
  } else {
    right_ = roomFor(b, store_.bytesOfRight(task), rightBuffer_);
    if (remoteB) arena.get(b.address, right_, store_.bytesOfRight(task));
  }
  if (remoteA) arena.get(a.address, left_, list);
}

void TilePair::gatherDense(std::span<const Index> rows) {
  const TilePlace& b = store_.right(task_);
  const std::uint64_t rowBytes = b.size.columns * sizeof(double);
  right_ = resized(rightBuffer_, rows.size() * rowBytes);
  forEachRun(rows, [&](std::size_t place, std::size_t count) {
    store_.arena().get(b.address + rows[place] * rowBytes, right_ + place * rowBytes,
                       count * rowBytes);
  });
}

void TilePair::gatherSparse(std::span<const Index> rows) {
  Arena& arena = store_.arena();
  const TilePlace& b = store_.right(task_);
  // For each run, where its rows start and where it ends.
  Buffer<std::uint64_t> bounds(2 * rows.size());
  forEachRun(rows, [&](std::size_t place, std::size_t count) {
    arena.get(b.address + b.size.offsetsAt() + rows[place] * sizeof(std::uint64_t),
              &bounds[2 * place], (count + 1) * sizeof(std::uint64_t));
  });
  arena.finish(b.address.process);

  std::uint64_t* offsets = resized(rightRows_.offsets, rows.size() + 1);
  offsets[0] = 0;
  forEachRun(rows, [&](std::size_t place, std::size_t count) {
    for (std::size_t r = 1; r <= count; ++r)
      offsets[place + r] = offsets[place] + bounds[2 * place + r] - bounds[2 * place];
  });
  Index* indices = resized(rightRows_.indices, offsets[rows.size()]);
  double* values = resized(rightRows_.values, offsets[rows.size()]);
  rightRows_.columns = store_.tiling().columns.back();
  // All the indices and then all the values, so that each pass goes one way through the tile.
  const auto getAll = [&]<class T>(std::uint64_t array, T* to) {
    forEachRun(rows, [&](std::size_t place, std::size_t count) {
      arena.get(b.address + array + bounds[2 * place] * sizeof(T), to + offsets[place],
                (offsets[place + count] - offsets[place]) * sizeof(T));
    });
  };
  getAll(b.size.indicesAt(), indices);
  getAll(0, values);
}

void TilePair::broadcast(const Task& task, const Team& gridRow, const Team& gridColumn) {
  const TilePlace& a = store_.left(task);
  const TilePlace& b = store_.right(task);
  const auto across = static_cast<int>(gridRow.size());
  task_ = task;
  gathered_ = false;
  left_ = roomFor(a, a.size.bytes(), leftBuffer_);
  right_ = roomFor(b, store_.bytesOfRight(task), rightBuffer_);
  const Ledger::Scope scope(store_.ledger(), Step::Wait);
  gridRow.broadcast({left_, a.size.bytes()}, a.address.process % across);
  gridColumn.broadcast({right_, store_.bytesOfRight(task)}, b.address.process / across);
  store_.ledger().moved(a.address.process, store_.team().rank(), a.size.bytes());
  store_.ledger().moved(b.address.process, store_.team().rank(), store_.bytesOfRight(task));
}

TileView TilePair::left() const {
  const TileSize& size = store_.left(task_).size;
  return viewOf(left_, size, size.columns);
}

DenseView TilePair::denseRight() const {
  const TileSize& size = store_.right(task_).size;
  return {gathered_ ? store_.left(task_).size.columns : size.rows, size.columns,
          reinterpret_cast<const double*>(right_)};
}

SparseView TilePair::sparseRight() const {
  if (gathered_) return rightRows_.view();
  return viewOf(right_, store_.right(task_).size, store_.tiling().columns.back()).matrix;
}

}  // namespace fibra::distributed

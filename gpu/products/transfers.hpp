#pragma once

#include "fibra/gpu/products/conveyor.hpp"

/// How parts of matrices lie on the device, and get there and back. T is `float` or `double`.
namespace fibra::gpu {

/// Arrays that share a buffer start at multiples of this, which also pads them to four entries.
inline constexpr std::uint64_t kArrayAlignment = 32;

/// The indices from `first`, `count` of them.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  /// Part `number` of `total`, in parts of `size`.
  static Range part(std::uint64_t number, std::uint64_t size, std::uint64_t total) {
    return {number * size, std::min(size, total - number * size)};
  }
  std::uint64_t end() const { return first + count; }
};

/// Part of a dense matrix. On the device its rows are `stride` apart, and padded with zeros.
struct Block {
  Range rows;
  Range columns;
  std::uint64_t stride = 0;
  std::span<const Index> picked{};  ///< If there are any, `rows` counts among these.

  /// Calls `visit(row, column, count, padding, place)` for the parts of rows among the elements
  /// from `begin` up to `end` on the device. `place` counts from `begin`.
  template <class Visit>
  void forEachPart(std::uint64_t begin, std::uint64_t end, Visit visit) const {
    std::uint64_t row = rows.first + begin / stride;
    for (std::uint64_t at = begin, column = begin % stride; at < end; ++row, column = 0) {
      const std::uint64_t length = std::min(stride - column, end - at);
      const std::uint64_t first = std::min(column, columns.count);
      const std::uint64_t count = std::min(length, columns.count - first);
      visit(picked.empty() ? row : picked[row], columns.first + first, count, length - count,
            at - begin);
      at += length;
    }
  }
  /// The block's elements in a row-major matrix, if they are one run there: whole rows in their
  /// order.
  template <class Value>
  std::span<Value> runIn(Value* matrix, std::uint64_t matrixColumns) const {
    if (!picked.empty() || columns.count != matrixColumns) return {};
    return {matrix + rows.first * matrixColumns, rows.count * matrixColumns};
  }
};

template <class T>
void sendBlock(Link& link, T* to, DenseView matrix, const Block& block, const char* what) {
  const std::span run = block.runIn(matrix.values, matrix.columns);
  const std::uint64_t count = block.rows.count * block.stride;
  if (run.size() == count) return link.send(to, run, what);
  if (const T* kept = link.keptCopy<T>(run)) {
    return launchCopyRows(link.up(), Link::kKeptName, to, block.stride, kept, matrix.columns,
                          block.rows.count);
  }
  link.send(to, count, what, [&](std::uint64_t begin, std::uint64_t end, T* staged) {
    block.forEachPart(
        begin, end, [&](auto row, auto column, auto length, auto padding, auto place) {
          std::fill_n(std::copy_n(matrix.row(row) + column, length, staged + place), padding, T{0});
        });
  });
  if (T* place = link.placeToKeep<T>(run))
    launchCopyRows(link.up(), Link::kKeptName, place, matrix.columns, to, block.stride,
                   block.rows.count);
}

template <class T>
const T* bringBlock(Conveyor& conveyor, Buffers& buffers, std::uint64_t key, DenseView matrix,
                    const Block& block, const char* what) {
  return reinterpret_cast<T*>(conveyor.bring(buffers, key, [&](std::byte* to) {
    sendBlock(conveyor.link(), reinterpret_cast<T*>(to), matrix, block, what);
  }));
}

/// Into a row-major `result` of `columns`. The device may keep a copy if these are its `final`
/// values.
template <class T>
void fetchBlock(Link& link, const T* from, std::span<double> result, std::uint64_t columns,
                const Block& block, bool final = true) {
  const std::span run = final ? block.runIn(result.data(), columns) : std::span<double>();
  const std::uint64_t count = block.rows.count * block.stride;
  if (run.size() == count) return link.fetch(from, run, "result");
  if (T* place = link.placeToKeep<T>(run))
    launchCopyRows(link.down(), Link::kKeptName, place, columns, from, block.stride,
                   block.rows.count);
  link.fetch(from, count, "result", [=](std::uint64_t begin, std::uint64_t end, const T* staged) {
    block.forEachPart(begin, end, [&](auto row, auto column, auto length, auto, auto place) {
      std::copy_n(staged + place, length, result.data() + row * columns + column);
    });
  });
}

/// Sends the offsets less the first.
inline void sendOffsets(Link& link, std::uint64_t* to, std::span<const std::uint64_t> offsets,
                        const char* what) {
  if (const auto* kept = link.keptCopy<std::uint64_t>(offsets))
    return launchCopyShifted(link.up(), Link::kKeptName, to, kept, offsets.size(), 0 - offsets[0]);
  link.send(to, offsets.size(), what,
            [&](std::uint64_t begin, std::uint64_t end, std::uint64_t* staged) {
              for (std::uint64_t i = begin; i < end; ++i) *staged++ = offsets[i] - offsets[0];
            });
  if (auto* place = link.placeToKeep<std::uint64_t>(offsets))
    launchCopyShifted(link.up(), Link::kKeptName, place, to, offsets.size(), offsets[0]);
}

/// Some rows with their own entries only. Their offsets stay as they are, so they start anywhere.
inline SparseView sliceOf(const SparseView& matrix, Range rows) {
  const std::uint64_t first = matrix.offsets[rows.first];
  const std::uint64_t count = matrix.offsets[rows.end()] - first;
  return {matrix.columns, matrix.offsets.subspan(rows.first, rows.count + 1),
          matrix.indices.subspan(first, count), matrix.values.subspan(first, count)};
}

/// Where the arrays of sparse rows lie in a buffer. The offsets come first.
struct RowsFormat {
  std::uint64_t indices;
  std::uint64_t values;
  std::uint64_t bytes;

  /// With values of 0 bytes, the pattern alone.
  RowsFormat(std::uint64_t rows, std::uint64_t entries, std::uint64_t valueBytes)
      : indices(roundUp((rows + 1) * sizeof(std::uint64_t), kArrayAlignment)),
        values(indices + roundUp(entries * sizeof(Index), kArrayAlignment)),
        bytes(values + roundUp(entries * valueBytes, kArrayAlignment)) {}

  template <class T>
  RowsView<T> viewAt(const std::byte* buffer) const {
    return {reinterpret_cast<const std::uint64_t*>(buffer),
            reinterpret_cast<const Index*>(buffer + indices),
            reinterpret_cast<const T*>(buffer + values)};
  }

  template <class T>
  void send(Link& link, std::byte* buffer, const SparseView& rows, const char* what) const {
    sendOffsets(link, reinterpret_cast<std::uint64_t*>(buffer), rows.offsets, what);
    link.send(reinterpret_cast<Index*>(buffer + indices), rows.indices, what);
    if (bytes > values) link.send(reinterpret_cast<T*>(buffer + values), rows.values, what);
  }
};

}  // namespace fibra::gpu

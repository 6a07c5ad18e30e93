#pragma once

#include "fibra/gpu/kernels/arguments.hpp"

namespace fibra::gpu {

/// Items in the order of their output rows. Each adds to its row a value times one row of each of
/// `width` tables. Within a row they are in the order of the first table's index: a fibre.
template <class T>
struct RowList {
  std::uint32_t* indices;  ///< `items` for the output rows, and as many for each table.
  T* values;               ///< Null stands for ones.
  std::uint32_t items;
  std::uint32_t width;
};

template <class T>
struct ListArguments {
  RowList<T> list;
  MttkrpArguments<T> sums;  ///< Its modes from 1 are the tables, and its result starts as zeros.
  /// Element j of pack p goes to column p · `packStep` + j · `elementStep`.
  std::uint32_t packStep;
  std::uint32_t elementStep;
  std::uint32_t firstTile = 0;  ///< Of the launch.
};

/// The number of each entry's indices in a run of modes, among all such tuples in their order.
struct TupleKey {
  const std::uint32_t* indices;  ///< `entries` for each mode of the run.
  std::uint32_t lengths[kMaxModes];
  std::uint32_t modes;
  std::uint32_t entries;
};

/// Entries in the order of one mode, for a piece that is laid out as a `SortedView`.
template <class T>
struct PieceArguments {
  const std::uint32_t* indices;  ///< `entries` for each mode.
  const T* values;
  const std::uint32_t* order;  ///< Of the piece's entries, among all.
  std::uint32_t* toIndices;
  T* toValues;
  std::uint32_t entries;
  std::uint32_t count;  ///< In the piece.
  std::uint32_t modes;
  std::uint32_t target;
};

}  // namespace fibra::gpu

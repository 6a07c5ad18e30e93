#pragma once

#include <algorithm>
#include <array>

#include "fibra/cpu/dense/tree_kernels.hpp"

namespace fibra::cpu {

/// How the cells fall into tasks, whatever the threads. The side `own` is cut first, as cuts of the
/// other need sums of their own.
struct CellGrid {
  /// Multiply-adds of a task, at the least: about 20 µs.
  static constexpr std::size_t kTaskWork = 1 << 19;
  static constexpr std::size_t kMostTasks = 256;
  /// A task has at least so many rows or columns, and a sum is cut into at most so many parts.
  static constexpr std::array<std::size_t, 2> kLeastSpan{48, 576};
  static constexpr std::size_t kMostParts = 16;

  std::array<std::size_t, 2> lengths;
  std::array<std::size_t, 2> cuts{};

  CellGrid(std::size_t rows, std::size_t columns, std::size_t rank, std::size_t own)
      : lengths{rows, columns} {
    const std::size_t tasks =
        std::clamp<std::size_t>(rows * columns * rank / kTaskWork, 1, kMostTasks);
    const std::size_t other = 1 - own;
    cuts[own] = std::clamp<std::size_t>(lengths[own] / kLeastSpan[own], 1, tasks);
    cuts[other] =
        std::clamp<std::size_t>(std::min(lengths[other] / kLeastSpan[other], tasks / cuts[own]), 1,
                                std::max<std::size_t>(kMostParts / cuts[own], 1));
  }

  std::size_t tasks() const { return cuts[0] * cuts[1]; }
  std::size_t part(std::size_t task, std::size_t side) const {
    return side == 0 ? task / cuts[1] : task % cuts[1];
  }
  /// Where a part begins: at whole tiles, which are whole cache lines too.
  std::size_t edge(std::size_t side, std::size_t part) const {
    constexpr std::size_t kTile = 48;
    return part == cuts[side] ? lengths[side] : lengths[side] * part / cuts[side] / kTile * kTile;
  }
  std::size_t begin(std::size_t task, std::size_t side) const {
    return edge(side, part(task, side));
  }

  template <class T>
  Cells<T> blockOf(const Cells<T>& all, std::size_t task) const {
    const auto length = [&](std::size_t side) {
      return edge(side, part(task, side) + 1) - begin(task, side);
    };
    return {all.values + begin(task, 0) * all.stride + begin(task, 1), all.stride, length(0),
            length(1)};
  }
};

}  // namespace fibra::cpu

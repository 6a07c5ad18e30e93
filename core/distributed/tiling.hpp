#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fibra/tensor/mode.hpp"

/// One-sided products over a grid of processes (Brock, Buluç and Yelick, ICS 2024).
namespace fibra::distributed {

enum class Schedule { StationaryC, StationaryA, StationaryB, Steal, StealLocal, Summa };

/// "stationary-c"
std::string_view keyOf(Schedule schedule);
std::optional<Schedule> parseSchedule(std::string_view key);

inline bool steals(Schedule schedule) {
  return schedule == Schedule::Steal || schedule == Schedule::StealLocal;
}
/// Whether only its owner adds to a tile of C.
inline bool keepsC(Schedule schedule) {
  return schedule == Schedule::StationaryC || schedule == Schedule::Summa;
}

/// Part t runs from `cuts[t]` up to `cuts[t + 1]`, and may be empty.
using Cuts = std::vector<Index>;

inline Index lengthOf(const Cuts& cuts, std::size_t part) { return cuts[part + 1] - cuts[part]; }
std::size_t partOf(const Cuts& cuts, Index index);

/// The non-zeros along a mode, in a bounded number of buckets.
class Histogram {
 public:
  explicit Histogram(Index length);

  void add(std::span<const Index> indices);
  std::span<std::uint64_t> counts() { return counts_; }
  /// Parts of equal weight, where an entry weighs 1 and an index `indexWeight`.
  Cuts cut(std::size_t parts, double indexWeight) const;

 private:
  Index length_;
  int shift_ = 0;
  std::vector<std::uint64_t> counts_;
};

/// A row that is held and written costs about as much as this many non-zeros.
inline constexpr double kRowWeight = 3;

/// C(i, j) += A(i, k) · B(k, j)
struct Task {
  std::size_t i = 0;
  std::size_t j = 0;
  std::size_t k = 0;

  auto operator<=>(const Task&) const = default;
};

/// The process in row r and column c of the grid is number r · gridColumns + c. There is an inner
/// tile for each process, a column tile for each column of the grid, and one or more row tiles for
/// each of its rows.
struct Tiling {
  std::size_t gridRows = 1;
  std::size_t gridColumns = 1;
  Cuts rows;
  Cuts inner;
  Cuts columns;

  std::size_t processes() const { return gridRows * gridColumns; }
  std::size_t rowTiles() const { return rows.size() - 1; }
  std::size_t tilesInGridRow() const { return rowTiles() / gridRows; }

  int ownerOfC(const Task& task) const {
    return static_cast<int>(task.i / tilesInGridRow() * gridColumns + task.j);
  }
  int ownerOfA(const Task& task) const { return ownerOfC({task.i, task.k % gridColumns}); }
  int ownerOfB(const Task& task) const {
    return static_cast<int>(task.k / gridColumns * gridColumns + task.j);
  }
  /// Who computes the product, unless it is stolen.
  int homeOf(const Task& task, Schedule schedule) const;
  /// A process's products, each run of them begun at the offset that spreads the requests.
  std::vector<Task> tasksOf(int process, Schedule schedule) const;
};

/// The non-zeros along the rows of A, the inner mode and the columns of B.
struct Weights {
  Histogram rows;
  Histogram inner;
  Histogram columns;

  Cuts innerCuts(std::size_t processes) const { return inner.cut(processes, kRowWeight); }
  /// Stealing gets finer row tiles, so that there is something to steal.
  Tiling tiling(std::size_t processes, std::size_t gridRows, bool stealing) const;
};

}  // namespace fibra::distributed

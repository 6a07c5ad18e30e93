#pragma once

#include "fibra/distributed/arena.hpp"
#include "fibra/distributed/dealing.hpp"

namespace fibra::distributed {

struct TilePlace {
  Address address;
  TileSize size;
};

/// The tiles of a product in their owners' arenas, and the directory of them all, which every
/// process holds. An arena has its words, then any dense tiles of C, and then the rest.
class TileStore {
 public:
  /// All call it, each with its inner panel and that inner panel's census. Throws `DoesNotFit`,
  /// also if this process's part passes `limit`.
  TileStore(const Team& team, Ledger& ledger, Tiling tiling, InnerPanel innerPanel,
            const Census& census, const Factor& b, std::optional<std::uint64_t> limit);

  const Team& team() const { return team_; }
  Ledger& ledger() const { return ledger_; }
  Arena& arena() { return *arena_; }
  const Tiling& tiling() const { return tiling_; }
  /// Whether B and C are dense, with row-major tiles.
  bool dense() const { return dense_; }

  const TilePlace& left(const Task& task) const { return places_[task.k * pitch() + task.i]; }
  const TilePlace& right(const Task& task) const {
    return places_[task.k * pitch() + tiling_.rowTiles() + task.j];
  }
  std::uint64_t bytesOfRight(const Task& task) const;
  bool isEmpty(const Task& task) const {
    return left(task).size.entries == 0 || right(task).size.entries == 0;
  }
  /// A row of a dense tile of C.
  Address resultRow(const Task& task, std::uint64_t row) const;

  /// A word for each product, at the owner of its tile of A.
  Address counter(const Task& task) const;
  /// Set by a process once all of its products have been claimed.
  static Address drainedFlag(int process) { return {process, 0}; }
  std::uint64_t mailboxWords() const;
  std::uint64_t mailboxSlots() const { return wordsEnd(); }

 private:
  std::size_t pitch() const { return tiling_.rowTiles() + tiling_.gridColumns; }
  std::uint64_t wordsEnd() const;
  std::uint64_t resultEnd(int process) const;
  /// Returns the size of this process's arena.
  std::uint64_t makeDirectory(const Census& census);
  void putDense(const Factor& b);

  const Team& team_;
  Ledger& ledger_;
  Tiling tiling_;
  bool dense_;
  std::vector<TilePlace> places_;
  std::optional<Arena> arena_;
};

}  // namespace fibra::distributed

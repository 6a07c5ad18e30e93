#pragma once

#include <vector>

#include "fibra/distributed/tile.hpp"

namespace fibra::distributed {

/// Adds up sparse tiles as they come. Only tiles of like size are merged, so an entry is copied a
/// logarithmic number of times. A sum that cancels to zero stays an entry.
class SparseSum {
 public:
  void add(Tile tile);
  /// Leaves the sum empty.
  Tile take();

 private:
  void mergeLastTwo();

  std::vector<Tile> parts_;  ///< Each less than half as large as the one before.
};

}  // namespace fibra::distributed

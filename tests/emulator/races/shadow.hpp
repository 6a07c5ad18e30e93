#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "fibra/emulator/races/access.hpp"

namespace fibra::emulator::races {

/// The latest access, and the farthest of those that did not come before it.
using Witnesses = std::array<Access, 2>;

/// What has happened to some bytes since they were last written.
struct Cell {
  Access write;
  Witnesses reads;
  Witnesses atomics;
};

/// The cells of one buffer. A page's cells are as wide as its accesses allow, so that a vector or a
/// copy costs few, and threads that own neighbouring bytes are still told apart.
class Shadow {
 public:
  /// Forgets all.
  void reset(std::size_t bytes);

  /// Visits the cells of exactly these bytes, each with its offset. If the visit `levels` them, so
  /// that all are left alike, a whole page goes back to one cell.
  template <class Visit>
  void forEachCell(std::size_t offset, std::size_t bytes, bool levels, Visit visit) {
    while (bytes > 0) {
      Page& page = pages_[offset / kPageBytes];
      const std::size_t first = offset % kPageBytes;
      const std::size_t count = std::min(bytes, kPageBytes - first);
      const int shift = std::countr_zero(first | count);
      if (shift < page.shift) page.refine(shift);
      const std::size_t end = (first + count) >> page.shift;
      for (std::size_t k = first >> page.shift; k < end; ++k) {
        visit(page.cells[k], offset - first + (k << page.shift));
      }
      if (levels && count == kPageBytes) page.shift = kPageShift;
      offset += count;
      bytes -= count;
    }
  }

 private:
  static constexpr int kPageShift = 10;
  static constexpr std::size_t kPageBytes = 1 << kPageShift;
  static constexpr int kUntouched = kPageShift + 1;

  struct Page {
    int shift = kUntouched;   ///< A cell stands for 2^shift bytes.
    std::vector<Cell> cells;  ///< Those beyond the page's end are spare.

    void refine(int finer);
  };

  std::vector<Page> pages_;
};

}  // namespace fibra::emulator::races

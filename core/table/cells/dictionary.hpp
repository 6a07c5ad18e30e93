#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra::table {

/// Numbers texts in the order in which they first come. It keeps views, not copies.
class Dictionary {
 public:
  std::size_t size() const { return texts_.size(); }
  /// A new text gets the number `size()`.
  Index numberOf(std::string_view text);
  /// Starts to fetch what `numberOf` will read for a few texts, all at once.
  void prefetch(std::span<const std::string_view> texts) const;
  /// Points the newest text at a copy that lasts.
  void moveLastTo(std::string_view copy) { texts_.back() = copy; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Index numberPlusOne = 0;
  };

  void grow();

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::vector<std::string_view> texts_;
};

}  // namespace fibra::table

#include "fibra/table/dictionary.hpp"

#include <functional>
#include <utility>

namespace fibra::table {

Index Dictionary::numberOf(std::string_view text) {
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
  for (std::size_t at = hash;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.numberPlusOne == 0) {
      texts_.push_back(text);
      slot = {hash, static_cast<Index>(size())};
      if (2 * size() > slots_.size()) grow();
      return static_cast<Index>(size() - 1);
    }
    if (slot.hash == hash && texts_[slot.numberPlusOne - 1] == text) return slot.numberPlusOne - 1;
  }
}

void Dictionary::grow() {
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
    if (slot.numberPlusOne == 0) continue;
    std::size_t at = slot.hash;
    while (slots_[at & (slots_.size() - 1)].numberPlusOne != 0) ++at;
    slots_[at & (slots_.size() - 1)] = slot;
  }
}

}  // namespace fibra::table

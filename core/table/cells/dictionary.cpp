#include "fibra/table/cells/dictionary.hpp"

#include <functional>
#include <utility>

#include "fibra/table/sums/prefetch.hpp"

namespace fibra::table {
namespace {

std::uint32_t hashOf(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

}  // namespace

void Dictionary::prefetch(std::span<const std::string_view> texts) const {
  std::vector<const Slot*> slots;
  slots.reserve(texts.size());
  for (const std::string_view text : texts)
    fetchAhead(slots.emplace_back(&slots_[hashOf(text) & (slots_.size() - 1)]));
  std::erase_if(slots, [](const Slot* slot) { return slot->numberPlusOne == 0; });
  for (const Slot* slot : slots) fetchAhead(&texts_[slot->numberPlusOne - 1]);
  for (const Slot* slot : slots) fetchAhead(texts_[slot->numberPlusOne - 1].data());
}

Index Dictionary::numberOf(std::string_view text) {
  const std::uint32_t hash = hashOf(text);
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

#include "fibra/tensor/sorting.hpp"

#include <bit>
#include <numeric>

#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {
namespace {

constexpr unsigned kDigitBits = 11;
constexpr std::size_t kSortBlock = 1 << 16;

struct KeyedEntry {
  std::uint64_t key;
  std::uint64_t entry;
};

void radixSort(Buffer<KeyedEntry>& items, unsigned keyBits) {
  Buffer<KeyedEntry> sorted(items.size());
  for (unsigned shift = 0; shift < keyBits; shift += kDigitBits) {
    countingSort(
        items.size(), 1 << kDigitBits,
        [&](std::size_t item) { return (items[item].key >> shift) % (1 << kDigitBits); },
        [&](std::size_t item, std::size_t position) { sorted[position] = items[item]; });
    items.swap(sorted);
  }
}

template <class T>
void permute(Buffer<T>& column, const Buffer<KeyedEntry>& order) {
  Buffer<T> permuted(column.size());
  parallelBlocks(column.size(), kSortBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) permuted[e] = column[order[e].entry];
  });
  column.swap(permuted);
}

}  // namespace

void sortEntries(Coordinates& entries, const Job& job) {
  const std::size_t count = entries.values.size();
  if (count < 2) return;
  const StopScope stoppable(job.stop);
  std::vector<unsigned> bits(entries.indices.size());
  parallelFor(bits.size(), [&](std::size_t n) {
    bits[n] = std::bit_width(std::ranges::max(entries.indices[n]));
  });
  Buffer<KeyedEntry> order(count);
  parallelBlocks(count, kSortBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) order[e].entry = e;
  });

  // From the last mode back, as many modes at a time as fit a 64-bit key.
  for (std::size_t last = bits.size(); last > 0;) {
    std::size_t first = last;
    unsigned keyBits = 0;
    while (first > 0 && keyBits + bits[first - 1] <= 64) keyBits += bits[--first];
    parallelBlocks(count, kSortBlock, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) {
        std::uint64_t key = 0;
        for (std::size_t n = first; n < last; ++n) {
          key = key << bits[n] | entries.indices[n][order[e].entry];
        }
        order[e].key = key;
      }
    });
    radixSort(order, keyBits);
    last = first;
  }

  for (Buffer<Index>& column : entries.indices) permute(column, order);
  permute(entries.values, order);
}

}  // namespace fibra

#include "fibra/gpu/products/spgemm_pieces.hpp"

#include <utility>

namespace fibra::gpu {
namespace {

/// One row can have more, but no more than B has entries.
constexpr std::uint64_t kProductsAtOnce = 1 << 22;

}  // namespace

RowPieces::RowPieces(const Factors& factors, std::span<const Index> rows,
                     std::uint64_t productsInPiece)
    : left_{0, {0}, {}, {}}, right_{factors.b.columns, {0}, {}, {}} {
  std::uint64_t products = 0;  // Of the piece that is being made.
  const auto endPiece = [&] {
    if (std::exchange(products, 0) > 0) left_.offsets.push_back(left_.values.size());
  };
  for (const Index row : rows) {
    const SparseView entries = sliceOf(factors.a, {row, 1});
    for (std::size_t e = 0; e < entries.entries(); ++e) {
      const SparseView named = sliceOf(factors.b, {entries.indices[e], 1});
      const std::uint64_t end = right_.values.size() + named.entries();
      right_.indices.insert(right_.indices.end(), named.indices.begin(), named.indices.end());
      right_.values.insert(right_.values.end(), named.values.begin(), named.values.end());
      while (right_.offsets.back() < end) {
        const std::uint64_t count =
            std::min(end - right_.offsets.back(), productsInPiece - products);
        left_.indices.push_back(left_.columns++);
        left_.values.push_back(entries.values[e]);
        right_.offsets.push_back(right_.offsets.back() + count);
        products += count;
        if (products == productsInPiece) endPiece();
      }
    }
    endPiece();
    firstPieces_.push_back(left_.offsets.size() - 1);
    if (right_.values.size() >= kProductsAtOnce) break;
  }
  rows_ = rows.first(firstPieces_.size() - 1);
}

RowPieces::Entries RowPieces::merge(std::size_t number, const SparseView& product) const {
  const SparseView parts =
      sliceOf(product, {firstPieces_[number], firstPieces_[number + 1] - firstPieces_[number]});
  Entries entries(parts.entries());
  for (std::size_t e = 0; e < entries.size(); ++e) entries[e] = {parts.indices[e], parts.values[e]};
  std::ranges::stable_sort(entries, {}, &Entries::value_type::first);
  std::size_t kept = 0;
  for (const auto& entry : entries) {
    if (kept > 0 && entries[kept - 1].first == entry.first) {
      entries[kept - 1].second += entry.second;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
  return entries;
}

}  // namespace fibra::gpu

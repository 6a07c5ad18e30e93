#include "fibra/distributed/source.hpp"

#include <algorithm>

#include "fibra/distributed/arena.hpp"

namespace fibra::distributed {

SparseTensor readShare(const Team& team, Ledger& ledger, const Source& source) {
  const auto startOf = [&](std::uint64_t share) {
    return source.entries / team.size() * share + std::min(share, source.entries % team.size());
  };
  const std::uint64_t first = startOf(team.rank());
  const std::uint64_t count = startOf(team.rank() + 1) - first;
  const std::size_t order = source.shape.size();
  const std::uint64_t bytes = saturatedProduct(count, sizeof(double) + order * sizeof(Index));
  // The share is copied once more before it is freed.
  checkRoomOnHost(team, saturatedProduct(bytes, 2));

  const Ledger::Scope scope(ledger, Step::Read, bytes);
  Coordinates entries = source.read(first, count);
  if (entries.indices.empty()) {
    entries.indices.resize(order);
    std::uint64_t stride = 1;
    for (std::size_t n = order; n-- > 0; stride *= source.shape[n]) {
      entries.indices[n].resize(count);
      for (std::uint64_t e = 0; e < count; ++e)
        entries.indices[n][e] = static_cast<Index>((first + e) / stride % source.shape[n]);
    }
  }
  return {unlabelledModes(source.shape), std::move(entries)};
}

}  // namespace fibra::distributed

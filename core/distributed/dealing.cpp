#include "fibra/distributed/dealing.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/distributed/arena.hpp"

namespace fibra::distributed {
namespace {

/// What an inner panel holds for each of its inner indices, at most.
constexpr std::uint64_t kIndexBytes = 32;

/// Sends each entry to the process whose part of `cuts` holds its index in mode `inner` of the
/// factor, and returns those that came.
TensorPtr routed(const Team& team, Ledger& ledger, const SparseTensor& share, const Factor& factor,
                 std::size_t inner, const Cuts& cuts) {
  const auto indicesOf = [&](std::size_t mode) {
    return share.indices(factor.transposed ? 1 - mode : mode);
  };
  const std::span keys = indicesOf(inner);
  Buffer<Index> targets(keys.size());
  Counts outgoing(team.size());
  for (std::size_t e = 0; e < keys.size(); ++e)
    ++outgoing[targets[e] = static_cast<Index>(partOf(cuts, keys[e]))];
  const Counts incoming = team.exchange(outgoing);

  const auto pass = [&]<class T>(std::span<const T> values, Buffer<T>& arrived) {
    Counts next(team.size());
    std::exclusive_scan(outgoing.begin(), outgoing.end(), next.begin(), std::uint64_t{0});
    Buffer<T> grouped(values.size());
    for (std::size_t e = 0; e < values.size(); ++e) grouped[next[targets[e]]++] = values[e];
    arrived.resize(std::accumulate(incoming.begin(), incoming.end(), std::uint64_t{0}));
    team.exchange(grouped.data(), outgoing, arrived.data(), incoming, sizeof(T));
    ledger.movedForSetup((values.size() - outgoing[team.rank()]) * sizeof(T));
  };
  Coordinates entries(2);
  pass(indicesOf(0), entries.indices[0]);
  pass(indicesOf(1), entries.indices[1]);
  pass(share.values(), entries.values);

  for (Index& index : entries.indices[inner]) index -= cuts[team.rank()];
  Shape shape{factor.rows(), factor.columns()};
  shape[inner] = lengthOf(cuts, team.rank());
  return std::make_shared<const SparseTensor>(unlabelledModes(shape), std::move(entries));
}

}  // namespace

Dealt dealStages(const Team& team, Ledger& ledger, const Factor& a, const Factor& b) {
  std::optional left = readShare(team, ledger, a.source);
  const std::optional right =
      b.source.dense() ? std::nullopt : std::optional(readShare(team, ledger, b.source));

  const Ledger::Scope scope(ledger, Step::Deal);
  Dealt dealt{{Histogram(a.rows()), Histogram(a.columns()), Histogram(b.columns())}, {}};
  Weights& weights = dealt.weights;
  weights.rows.add(left->indices(a.transposed ? 1 : 0));
  weights.inner.add(left->indices(a.transposed ? 0 : 1));
  if (right) {
    weights.inner.add(right->indices(b.transposed ? 1 : 0));
    weights.columns.add(right->indices(b.transposed ? 0 : 1));
  }
  for (Histogram* each : {&weights.rows, &weights.inner, &weights.columns})
    team.sum(each->counts());

  const Cuts cuts = weights.innerCuts(team.size());
  checkRoomOnHost(team, kIndexBytes * lengthOf(cuts, team.rank()));
  dealt.innerPanel = {
      static_cast<std::size_t>(team.rank()), routed(team, ledger, *left, a, 1, cuts), {}};
  left.reset();
  if (right) dealt.innerPanel.right = routed(team, ledger, *right, b, 0, cuts);
  return dealt;
}

}  // namespace fibra::distributed

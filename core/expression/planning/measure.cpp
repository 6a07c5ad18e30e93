// The passes over real data that estimates rest on.
#include <algorithm>
#include <bit>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/expression/planning/sample.hpp"
#include "fibra/multiply/outline.hpp"
#include "fibra/tensor/statistics.hpp"

namespace fibra::expression {
namespace {

constexpr std::size_t kTaskEntries = 1 << 15;
constexpr double kSampledRows = 500;
constexpr double kLeastSampledTerms = 1e5;
constexpr double kMostSampledTerms = 3e5;
/// A filter of this size turns away nearly all entries that meet no sampled row.
constexpr std::size_t kFilterBits = 1 << 20;

/// A hash of an entry's position in some modes. Each `stream` gives another function.
class PositionHash {
 public:
  PositionHash(const SparseTensor& tensor, const std::vector<std::size_t>& modes,
               std::uint64_t stream)
      : random_(stream) {
    for (const std::size_t mode : modes)
      columns_.emplace_back(tensor.indices(mode).data(), random_.bits() | 1);
  }

  std::uint64_t operator()(std::size_t entry) const {
    std::uint64_t position = 0;
    for (const auto& [indices, weight] : columns_) position += indices[entry] * weight;
    return random_.bitsAt(position);
  }

 private:
  Random random_;
  std::vector<std::pair<const Index*, std::uint64_t>> columns_;
};

/// A set of hashes, as one bit for each.
class HashBits {
 public:
  explicit HashBits(std::size_t atLeast) : words_(std::bit_ceil(atLeast / 64 + 1024), 0) {}

  void add(std::uint64_t hash) { words_[wordOf(hash)] |= std::uint64_t{1} << hash % 64; }
  bool mayHold(std::uint64_t hash) const { return (words_[wordOf(hash)] >> hash % 64) % 2 == 1; }

  /// Linear counting: n distinct hashes leave the share exp(−n / bits) of the bits clear.
  double distinct() const {
    const double bits = 64.0 * static_cast<double>(words_.size());
    double set = 0;
    for (const std::uint64_t word : words_) set += std::popcount(word);
    return std::round(-bits * std::log1p(-std::min(set, bits - 1) / bits));
  }

 private:
  std::size_t wordOf(std::uint64_t hash) const { return hash / 64 & (words_.size() - 1); }

  Buffer<std::uint64_t> words_;
};

Shares spreadOf(const SparseTensor& tensor, std::size_t mode) {
  Shares spread;
  const auto add = [&](std::size_t index, std::uint64_t count) {
    if (count == 0) return;
    spread.indices.push_back(static_cast<Index>(index));
    spread.shares.push_back(static_cast<float>(count) / static_cast<float>(tensor.entryCount()));
  };
  if (OperandSize{{tensor.length(mode)}, tensor.entryCount()}.hypersparse()) {
    Buffer<Index> sorted(tensor.indices(mode).begin(), tensor.indices(mode).end());
    std::ranges::sort(sorted);
    for (auto run = sorted.begin(), end = run; run != sorted.end(); run = end) {
      end = std::find_if(run, sorted.end(), [&](Index index) { return index != *run; });
      add(*run, end - run);
    }
  } else if (mode == 0) {
    const auto offsets = tensor.sliceOffsets();
    for (std::size_t i = 0; i < tensor.length(0); ++i) add(i, offsets[i + 1] - offsets[i]);
  } else {
    Buffer<std::uint64_t> counts(tensor.length(mode), 0);
    for (const Index index : tensor.indices(mode)) ++counts[index];
    for (std::size_t i = 0; i < counts.size(); ++i) add(i, counts[i]);
  }
  return spread;
}

double fibresAlong(const SparseTensor& tensor, std::size_t mode) {
  std::vector<std::size_t> others;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    if (n != mode) others.push_back(n);
  }
  const PositionHash hash(tensor, others, 0);
  HashBits seen(tensor.entryCount());
  stoppableFor(tensor.entryCount(), [&](std::size_t e) { seen.add(hash(e)); });
  return std::min(seen.distinct(), static_cast<double>(tensor.entryCount()));
}

bool isAmong(std::uint64_t hash, double share) {
  return static_cast<double>(static_cast<std::int64_t>(hash >> 11)) < share * 0x1p53;
}

}  // namespace

Sketch sketchOf(const SparseTensor& tensor) {
  IndexVariables variables;
  for (const Index length : tensor.shape()) variables.push_back(makeVariable("", length));
  Sketch sketch = denseSketch(variables);
  sketch.dense = tensor.isFull();
  sketch.entries = static_cast<double>(tensor.entryCount());
  if (const Statistics values = statisticsOf(tensor.values()); values.nonFinite == 0) {
    sketch.bounds = {values.minimum, values.maximum};
    if (!sketch.dense)
      sketch.bounds = {std::min(values.minimum, 0.0), std::max(values.maximum, 0.0)};
  }
  if (sketch.dense) return sketch;
  parallelFor(tensor.order(), [&](std::size_t n) {
    const auto spread = std::make_shared<const Shares>(spreadOf(tensor, n));
    sketch.modes[n] = {static_cast<double>(spread->indices.size()),
                       tensor.order() > 2 ? fibresAlong(tensor, n) : 1, spread};
  });
  if (tensor.order() == 2) {
    for (const std::size_t n : {0, 1}) sketch.modes[n].fibres = sketch.modes[1 - n].used;
  }
  return sketch;
}

double sampleProduct(const SparseTensor& x, const IndexVariables& xVariables, const SparseTensor& y,
                     const IndexVariables& yVariables, const IndexVariables& kept, double terms,
                     double rows) {
  const double rowShare = std::min(1.0, std::max(kSampledRows / rows, kLeastSampledTerms / terms));
  const double columnShare = std::min(1.0, kMostSampledTerms / (terms * rowShare));
  const IndexVariables shared = common(xVariables, yVariables);
  const PositionHash innerOfX(x, placesOf(xVariables, shared), 1);
  const PositionHash innerOfY(y, placesOf(yVariables, shared), 1);
  const PositionHash rowOf(x, placesOf(xVariables, common(xVariables, kept)), 2);
  const PositionHash columnOf(y, placesOf(yVariables, without(yVariables, shared)), 3);

  using Pick = std::pair<std::uint64_t, std::uint64_t>;
  std::vector<std::vector<Pick>> parts(x.entryCount() / kTaskEntries + 1);
  parallelBlocks(x.entryCount(), kTaskEntries, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      if (isAmong(rowOf(e), rowShare))
        parts[begin / kTaskEntries].emplace_back(innerOfX(e), rowOf(e));
    }
  });
  std::vector<Pick> picks;
  for (const std::vector<Pick>& part : parts) picks.insert(picks.end(), part.begin(), part.end());
  std::ranges::sort(picks);
  HashBits wanted(kFilterBits);
  for (const Pick& pick : picks) wanted.add(pick.first);

  std::vector<std::vector<std::uint64_t>> hits(y.entryCount() / kTaskEntries + 1);
  parallelBlocks(y.entryCount(), kTaskEntries, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      const std::uint64_t inner = innerOfY(e);
      if (!wanted.mayHold(inner) || !isAmong(columnOf(e), columnShare)) continue;
      const Random column(columnOf(e));
      for (const Pick& pick : std::ranges::equal_range(picks, inner, {}, &Pick::first))
        hits[begin / kTaskEntries].push_back(column.bitsAt(pick.second));
    }
  });
  HashBits cells(static_cast<std::size_t>(4 * kMostSampledTerms));
  double sampledTerms = 0;
  for (const std::vector<std::uint64_t>& part : hits) {
    for (const std::uint64_t cell : part) cells.add(cell);
    sampledTerms += static_cast<double>(part.size());
  }
  // Over one variable the sketches count the terms exactly, which takes out most of the chance.
  if (shared.size() == 1) return sampledTerms > 0 ? terms * cells.distinct() / sampledTerms : terms;
  return cells.distinct() / (rowShare * columnShare);
}

}  // namespace fibra::expression

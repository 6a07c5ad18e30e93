#include "fibra/view/structure.hpp"

#include <numeric>
#include <ranges>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/tensor/interleaving.hpp"
#include "fibra/tensor/scan.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra {
namespace {

constexpr double kValueBytes = sizeof(double);

std::uint64_t tilesAlong(Index length, Index edge) {
  return (std::uint64_t{length} + edge - 1) / edge;
}

/// Scrambled, so that its high bits spread evenly. It is exact while the tiles can be numbered in
/// 64 bits, and a hash beyond.
Buffer<std::uint64_t> tileKeys(const SparseTensor& tensor, const Shape& edges) {
  Buffer<std::uint64_t> keys(tensor.entryCount(), 0);
  const Random scramble(1);
  std::uint64_t tiles = 1;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    const std::uint64_t along = tilesAlong(tensor.length(n), edges[n]);
    if (along <= 1) continue;
    tiles = saturatedProduct(tiles, along);
    const std::span indices = tensor.indices(n);
    parallelBlocks(keys.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e)
        keys[e] = (tiles < UINT64_MAX ? keys[e] * along : scramble.bitsAt(keys[e])) +
                  indices[e] / edges[n];
    });
  }
  for (std::uint64_t& key : keys) key = scramble.bitsAt(key);
  return keys;
}

/// SciPy widens its indices when a length or a count outgrows 31 bits.
double indexBytes(const SparseTensor& tensor, std::uint64_t count) {
  return std::max<std::uint64_t>(std::ranges::max(tensor.shape()), count) > INT32_MAX ? 8 : 4;
}

Storage blocked(const SparseTensor& matrix, Index edge, const Job& job) {
  const std::uint64_t blocks = tilesOf(matrix, {edge, edge}, job).count;
  const double cells = static_cast<double>(blocks) * edge * edge;
  return {"BSR",
          cells * kValueBytes +
              indexBytes(matrix, blocks) * (blocks + tilesAlong(matrix.length(0), edge) + 1),
          formatted("blocks of {0} × {0}, {1:.0f}% full", edge,
                    100 * matrix.entryCount() / std::max(cells, 1.0))};
}

Storage bestBlocked(const SparseTensor& matrix, const Job& job) {
  std::vector<Storage> all;
  for (Index edge = 2; edge <= 8; ++edge) {
    if (matrix.length(0) % edge == 0 && matrix.length(1) % edge == 0)
      all.push_back(blocked(matrix, edge, job));
  }
  return all.empty() ? blocked(matrix, 2, job) : std::ranges::min(all, {}, &Storage::bytes);
}

/// One tree, with the shortest mode at its root. Each node has an index, and each inner one an
/// offset.
Storage fibreTree(const SparseTensor& tensor, const Job& job) {
  std::vector<std::size_t> modes(tensor.order());
  std::iota(modes.begin(), modes.end(), std::size_t{0});
  std::ranges::stable_sort(modes, {}, [&](std::size_t n) { return tensor.length(n); });
  const double index = indexBytes(tensor, tensor.entryCount());
  Storage tree{"CSF", tensor.entryCount() * (index + kValueBytes), "modes in the order"};
  Shape edges = tensor.shape();
  for (const std::size_t n : modes) {
    tree.remark += formatted(" {}", n + 1);
    edges[n] = 1;
    if (n != modes.back()) tree.bytes += index * (2 * tilesOf(tensor, edges, job).count + 1);
  }
  return tree;
}

}  // namespace

Groups tilesOf(const SparseTensor& tensor, const Shape& edges, const Job& job) {
  if (tensor.entryCount() == 0) return {};
  const StopScope stoppable(job.stop);
  const Buffer<std::uint64_t> keys = tileKeys(tensor, edges);
  Buffer<std::uint64_t> sorted(keys.size());
  constexpr unsigned kBucketBits = 12;
  const Buffer<std::uint64_t> starts = countingSort(
      keys.size(), 1U << kBucketBits, [&](std::size_t e) { return keys[e] >> (64 - kBucketBits); },
      [&](std::size_t e, std::size_t place) { sorted[place] = keys[e]; });
  parallelFor(starts.size() - 1, [&](std::size_t k) {
    std::sort(sorted.data() + starts[k], sorted.data() + starts[k + 1]);
  });
  // The sizes take the place of keys that have been read.
  std::size_t count = 0;
  for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && sorted[end] == sorted[first]) ++end;
    sorted[count++] = end - first;
  }
  const std::span sizes(sorted.data(), count);
  std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
  return {count, sizes[count / 2], std::ranges::max(sizes)};
}

Groups fibresOf(const SparseTensor& tensor, std::size_t mode, const Job& job) {
  Shape edges(tensor.order(), 1);
  edges[mode] = tensor.length(mode);
  return tilesOf(tensor, edges, job);
}

std::uint64_t blcoBlocks(const SparseTensor& tensor, const Job& job) {
  constexpr std::size_t kWordBits = 64;
  const std::vector<IndexBit> bits = interleavedBits(tensor.shape());
  if (bits.size() <= kWordBits) return std::min<std::uint64_t>(tensor.entryCount(), 1);
  Shape edges(tensor.order(), 1);
  for (const auto [mode, bit] : std::span(bits).first(kWordBits))
    edges[mode] =
        static_cast<Index>(std::min<std::uint64_t>(std::uint64_t{2} << bit, tensor.length(mode)));
  return tilesOf(tensor, edges, job).count;
}

std::vector<Storage> storageOf(const SparseTensor& tensor, std::optional<Index> block,
                               const Job& job) {
  const auto entries = static_cast<double>(tensor.entryCount());
  const double index = indexBytes(tensor, tensor.entryCount());
  std::vector<Storage> all{
      {"COO", entries * (tensor.order() * indexBytes(tensor, 0) + kValueBytes)}};
  if (tensor.order() == 2) {
    for (const std::size_t n : {0, 1})
      all.push_back({n == 0 ? "CSR" : "CSC",
                     entries * (index + kValueBytes) + index * (tensor.length(n) + 1.0)});
    all.push_back(block ? blocked(tensor, *block, job) : bestBlocked(tensor, job));
  }
  all.push_back(fibreTree(tensor, job));
  const std::uint64_t blocks = blcoBlocks(tensor, job);
  all.push_back(
      {"BLCO",
       entries * (sizeof(std::uint64_t) + kValueBytes) +
           static_cast<double>(blocks * (tensor.order() * sizeof(Index) + sizeof(std::uint64_t))),
       formatted("{} index bits, {}", interleavedBits(tensor.shape()).size(),
                 formatCount(blocks, "block", "blocks"))});
  if (cellsOf(tensor.shape()) < std::uint64_t{1} << 50)
    all.push_back({"dense", cellsOf(tensor.shape()) * kValueBytes});
  return all;
}

Band bandOf(const SparseTensor& matrix, const Job& job) {
  const std::span rows = matrix.indices(0);
  const std::span columns = matrix.indices(1);
  const bool square = matrix.length(0) == matrix.length(1);
  const auto entries = std::views::iota(std::size_t{0}, rows.size());
  const auto cellOf = [&](std::size_t e) { return std::pair(rows[e], columns[e]); };
  struct Sums {
    Index width = 0;
    double distance = 0;
    double off = 0;
    double mirrored = 0;
    double equal = 0;
  };
  std::vector<Sums> parts(partsFor(rows.size(), 0));
  scan(rows.size(), parts.size(), job, [&](std::size_t part, std::size_t begin, std::size_t end) {
    Sums sums = parts[part];
    for (std::size_t e = begin; e < end; ++e) {
      const Index distance = std::max(rows[e], columns[e]) - std::min(rows[e], columns[e]);
      sums.width = std::max(sums.width, distance);
      sums.distance += distance;
      if (!square || distance == 0) continue;
      ++sums.off;
      const std::pair mirror(columns[e], rows[e]);
      const auto found = std::ranges::lower_bound(entries, mirror, {}, cellOf);
      if (found == entries.end() || cellOf(*found) != mirror) continue;
      ++sums.mirrored;
      sums.equal += matrix.values()[*found] == matrix.values()[e] ? 1 : 0;
    }
    parts[part] = sums;
  });
  Sums all;
  for (const Sums& sums : parts)
    all = {std::max(all.width, sums.width), all.distance + sums.distance, all.off + sums.off,
           all.mirrored + sums.mirrored, all.equal + sums.equal};
  Band band{all.width, all.distance / std::max<double>(rows.size(), 1)};
  if (square) {
    band.patternSymmetry = all.off > 0 ? all.mirrored / all.off : 1;
    band.valueSymmetry = all.off > 0 ? all.equal / all.off : 1;
  }
  return band;
}

}  // namespace fibra

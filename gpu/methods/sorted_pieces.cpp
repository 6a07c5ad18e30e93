#include "fibra/gpu/methods/sorted_pieces.hpp"

#include "fibra/base/trace.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra::gpu {

std::vector<RowPart> RowCutter::cut(SortedPiece& piece) {
  const std::uint64_t begin = begin_;
  const std::uint64_t end = begin_ = std::min(begin + plan_.pieceEntries, starts_.back());
  piece.entries = end - begin;
  std::vector<RowPart> parts;
  std::vector<RowPart> ends;
  for (std::uint64_t e = begin, stop = 0; e < end; e = stop, ++piece.rows) {
    while (starts_[row_ + 1] <= e) ++row_;
    const std::uint64_t row = row_;
    stop = std::min(end, starts_[row + 1]);
    if (plan_.partEntries == 0) continue;

    const std::uint64_t panel = plan_.panelRows.empty() ? 0 : row / plan_.panelRows[mode_];
    if (piece.runs.empty() || piece.runs.back().panel != panel) {
      piece.runs.push_back({panel, static_cast<std::uint32_t>(parts.size())});
    }
    const bool whole = stop - e == starts_[row + 1] - starts_[row] && stop - e <= plan_.partEntries;
    const std::uint16_t shared =
        whole ? 0 : 1 + endedRows_ % std::max<std::uint64_t>(1, plan_.pendingRows);
    for (std::uint64_t first = e; first < stop; first += plan_.partEntries) {
      parts.push_back({static_cast<std::uint32_t>(first - begin),
                       static_cast<std::uint16_t>(std::min(plan_.partEntries, stop - first)),
                       shared});
    }
    PartRun& run = piece.runs.back();
    run.count = parts.size() - run.first;
    run.entries += stop - e;
    run.wholeRows += whole ? 1 : 0;
    if (!whole && stop == starts_[row + 1] && plan_.pendingRows > 0) {
      ends.push_back({parts.back().begin, 0, shared});
      ++endedRows_;
    }
  }

  std::vector<RowPart> sorted(parts.size());
  for (const PartRun& run : piece.runs) {
    countingSort(
        run.count, plan_.partEntries,
        [&](std::size_t p) { return plan_.partEntries - parts[run.first + p].length; },
        [&](std::size_t p, std::uint64_t to) { sorted[run.first + to] = parts[run.first + p]; });
  }
  piece.ends.first = sorted.size();
  piece.ends.count = piece.ends.wholeRows = ends.size();
  sorted.insert(sorted.end(), ends.begin(), ends.end());
  return sorted;
}

HostSorter::HostSorter(const SparseTensor& tensor, std::size_t mode, Trace* trace)
    : tensor_(tensor), mode_(mode), order_(tensor.entryCount()) {
  const TraceScope scope(
      trace, {.name = "Sort tensor", .bytes = order_.size() * 2 * sizeof(std::uint64_t)});
  const std::span rowOf = tensor.indices(mode);
  starts_ = countingSort(
      order_.size(), tensor.length(mode), [&](std::size_t e) { return rowOf[e]; },
      [&](std::size_t e, std::uint64_t place) { order_[place] = e; });
}

template <class T>
void HostSorter::gather(std::uint64_t begin, std::uint64_t entries, double valueScale,
                        T* values) const {
  constexpr std::size_t kTaskEntries = 1 << 14;
  const std::size_t pitch = divideUp(entries, kQuad) * kQuad;
  const auto sourceOf = [&](std::size_t e) {
    return order_[begin + std::min<std::size_t>(e, entries - 1)];
  };
  auto* const indices = reinterpret_cast<Index*>(values + pitch);
  std::vector<std::span<const Index>> from(tensor_.order());
  for (std::size_t k = 0; k < tensor_.order(); ++k)
    from[k] = tensor_.indices(modeInPlace(k, mode_));
  parallelBlocks(pitch, kTaskEntries, [&](std::size_t first, std::size_t last) {
    for (std::size_t e = first; e < last; ++e)
      values[e] = e < entries ? static_cast<T>(tensor_.values()[sourceOf(e)] * valueScale) : 0;
    for (std::size_t k = 0; k < from.size(); ++k) {
      for (std::size_t e = first; e < last; ++e) indices[k * pitch + e] = from[k][sourceOf(e)];
    }
  });
}

Buffer<std::byte> HostSorter::bytesOf(const SortedPlan& plan, std::uint64_t begin,
                                      std::uint64_t entries, std::span<const RowPart> parts,
                                      double valueScale) const {
  Buffer<std::byte> bytes(partsAt(plan, entries) + parts.size_bytes());
  std::ranges::copy(std::as_bytes(parts), bytes.data() + partsAt(plan, entries));
  if (plan.valueBytes == sizeof(float)) {
    gather(begin, entries, valueScale, reinterpret_cast<float*>(bytes.data()));
  } else {
    gather(begin, entries, valueScale, reinterpret_cast<double*>(bytes.data()));
  }
  return bytes;
}

}  // namespace fibra::gpu

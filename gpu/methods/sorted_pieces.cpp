#include "fibra/gpu/methods/sorted_pieces.hpp"

#include "fibra/base/format.hpp"
#include "fibra/tensor/sorting.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kTaskEntries = 1 << 14;

class Sorter {
 public:
  Sorter(const SparseTensor& tensor, std::size_t mode, const SortedPlan& plan)
      : tensor_(tensor),
        mode_(mode),
        plan_(plan),
        rowOf_(tensor.indices(mode)),
        order_(tensor.entryCount()),
        starts_(countingSort(
            order_.size(), tensor.length(mode), [&](std::size_t e) { return rowOf_[e]; },
            [&](std::size_t e, std::uint64_t place) { order_[place] = e; })) {}

  /// The pieces must be asked for in order.
  SortedPiece piece(std::uint64_t number, double valueScale) {
    const std::uint64_t begin = number * plan_.pieceEntries;
    SortedPiece piece;
    piece.entries = std::min(plan_.pieceEntries, order_.size() - begin);
    const std::vector<RowPart> parts = cutRows(begin, piece);
    const std::uint64_t entryBytes = partsAt(plan_, piece.entries);
    piece.bytes.resize(entryBytes + parts.size() * sizeof(RowPart));
    std::ranges::copy(std::as_bytes(std::span(parts)), piece.bytes.data() + entryBytes);
    if (plan_.valueBytes == sizeof(float)) {
      gather<float>(begin, valueScale, piece);
    } else {
      gather<double>(begin, valueScale, piece);
    }
    return piece;
  }

 private:
  template <class T>
  void gather(std::uint64_t begin, double valueScale, SortedPiece& piece) const {
    const std::size_t pitch = divideUp(piece.entries, kQuad) * kQuad;
    const auto sourceOf = [&](std::size_t e) {
      return order_[begin + std::min<std::size_t>(e, piece.entries - 1)];
    };
    auto* const values = reinterpret_cast<T*>(piece.bytes.data());
    auto* const indices = reinterpret_cast<Index*>(values + pitch);
    std::vector<std::span<const Index>> from(tensor_.order());
    for (std::size_t k = 0; k < tensor_.order(); ++k) {
      from[k] = tensor_.indices(modeInPlace(k, mode_));
    }
    parallelBlocks(pitch, kTaskEntries, [&](std::size_t first, std::size_t last) {
      for (std::size_t e = first; e < last; ++e) {
        values[e] =
            e < piece.entries ? static_cast<T>(tensor_.values()[sourceOf(e)] * valueScale) : 0;
      }
      for (std::size_t k = 0; k < from.size(); ++k) {
        for (std::size_t e = first; e < last; ++e) indices[k * pitch + e] = from[k][sourceOf(e)];
      }
    });
  }

  /// Counts the piece's rows, and returns their parts and ends.
  std::vector<RowPart> cutRows(std::uint64_t begin, SortedPiece& piece) {
    const std::uint64_t end = begin + piece.entries;
    std::vector<RowPart> parts;
    std::vector<RowPart> ends;
    for (std::uint64_t e = begin, stop = 0; e < end; e = stop, ++piece.rows) {
      const Index row = rowOf_[order_[e]];
      stop = std::min(end, starts_[row + 1]);
      if (plan_.partEntries == 0) continue;

      const std::uint64_t panel = plan_.panelRows.empty() ? 0 : row / plan_.panelRows[mode_];
      if (piece.runs.empty() || piece.runs.back().panel != panel) {
        piece.runs.push_back({panel, static_cast<std::uint32_t>(parts.size())});
      }
      const bool whole =
          stop - e == starts_[row + 1] - starts_[row] && stop - e <= plan_.partEntries;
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

  const SparseTensor& tensor_;
  std::size_t mode_;
  const SortedPlan& plan_;
  std::span<const Index> rowOf_;
  Buffer<std::uint64_t> order_;
  Buffer<std::uint64_t> starts_;
  std::uint64_t endedRows_ = 0;  ///< Rows of several parts take the slots in turn.
};

}  // namespace

void sortIntoPieces(const SparseTensor& tensor, std::size_t mode, const SortedPlan& plan,
                    double valueScale, const Job& job,
                    const std::function<void(SortedPiece)>& take) {
  Sorter sorter(tensor, mode, plan);
  for (std::uint64_t number = 0; number < plan.pieces; ++number) {
    const std::uint64_t percent =
        100 * (mode * plan.pieces + number) / (plan.pieces * tensor.order());
    job.report({.activity = "Preparing for the GPU, " + formatCount(percent) + "%"});
    job.throwIfStopped();
    take(sorter.piece(number, valueScale));
  }
}

}  // namespace fibra::gpu

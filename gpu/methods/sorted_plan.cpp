#include "fibra/gpu/methods/sorted_plan.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/gpu/factors.hpp"
#include "fibra/gpu/methods/sorted_pieces.hpp"

namespace fibra::gpu {
namespace {

/// This limit keeps a slot's number in `RowPart::shared`, and all offsets in a piece within 32
/// bits.
constexpr std::uint64_t kMostPieceEntries = 1 << 22;
/// With fewer slots, too much of the spare memory would be left over.
constexpr std::uint64_t kSlotsInSpareMemory = 8;
/// A Y up to this size is formed whole, and kept.
constexpr std::uint64_t kMostBytesOfY = 256 << 20;

class Planner {
 public:
  Planner(const PlanSizes& sizes, const Shape& ranks, std::string atRank, Precision precision,
          std::optional<std::uint64_t> limit)
      : sizes_(sizes),
        plan_{sizes.shape,
              {},
              precision == Precision::Float64 ? sizeof(double) : sizeof(float),
              sizes.entries},
        atRank_(std::move(atRank)),
        precision_(precision),
        budget_(sizes.free.device, limit) {
    for (const Index rank : ranks) plan_.columns.push_back({rank});
    taken_ = factorBytes(plan_.shape, plan_.columns, plan_.valueBytes);
  }

  SortedPlan poisson() {
    for (const Index length : plan_.shape) {
      const std::uint64_t bytes = length * plan_.valueBytes * plan_.columns[0].stride();
      plan_.workBytes = std::max(plan_.workBytes, bytes);
      take(plan_.markBytes.emplace_back(bytes / 16));
    }
    take(plan_.workBytes);
    const std::uint64_t rank = plan_.columns[0].rank;
    fitPiecesToLaunch(rank * (plan_.shape.size() + 2), 2 * rank * plan_.valueBytes, 0);
    return finish();
  }

  SortedPlan rowSolves() {
    const auto fits = [&](unsigned rank) {
      return rank <= kThreads &&
             solveCells(rank) * sizeof(double) <= sizes_.device.sharedBytesLimit;
    };
    const unsigned rank = plan_.columns[0].rank;
    if (!fits(rank)) {
      unsigned most = kThreads;
      while (!fits(most)) --most;
      throw DoesNotFit("With unknown cells this GPU takes ranks up to " + formatCount(most) +
                       ". Compute on the CPU, or lower the rank.");
    }
    for (const Index length : plan_.shape) {
      take(plan_.markBytes.emplace_back(divideUp(length, kWarpSize) * sizeof(unsigned)));
    }
    plan_.partEntries = kSolvePartEntries;
    pendingRowBytes_ = equationCells(rank) * sizeof(double);
    // A factorisation leaves most of its lanes idle, and any may have to be done in FP64.
    constexpr std::uint64_t kIdleness = 6;
    const std::uint64_t slower =
        plan_.valueBytes == sizeof(float) && sizes_.device.slowDoubles ? 16 : 1;
    fitPiecesToLaunch(slower * rank * (rank + plan_.shape.size() + 1), rank * plan_.valueBytes,
                      slower * kIdleness * rank * rank * (rank + 6) / 3);
    return finish();
  }

  SortedPlan tucker() {
    plan_.partEntries = kTuckerPartEntries;
    std::uint64_t leastBytes = 0;
    std::uint64_t wholeBytes = 0;
    std::uint64_t widest = 0;
    std::uint64_t largestFactor = 0;
    for (std::size_t n = 0; n < plan_.shape.size(); ++n) {
      // The panel also serves for transforming a factor.
      const std::uint64_t stride = plan_.columns[n].stride();
      const std::uint64_t width = std::max(plan_.widthOfY(n), stride);
      plan_.directionCells = std::max(plan_.directionCells, width * stride);
      widest = std::max(widest, width);
      largestFactor = std::max(largestFactor, stride * plan_.valueBytes * plan_.shape[n]);
      leastBytes = std::max(leastBytes, width * plan_.valueBytes);
      wholeBytes = std::max(wholeBytes, width * plan_.valueBytes * plan_.shape[n]);
    }
    take(plan_.directionCells * plan_.valueBytes);
    take(plan_.directionCells * plan_.valueBytes);
    take(plan_.directionCells * sizeof(double));
    requireRoom();

    // The panel takes what a resident tensor leaves, unless that is very little.
    fitPiecesToLaunch(2 * widest, widest * plan_.valueBytes, 0);
    cutInto(mostPieceEntries_);
    const std::uint64_t resident = std::min(spare(), bytesWith(allPieces()) + sortingBytes());
    const std::uint64_t room =
        spare() - resident >= spare() / 16 ? spare() - resident : spare() / 4;
    plan_.workBytes =
        std::max(leastBytes, std::min({wholeBytes, kMostBytesOfY, largestBufferIn(room)}));
    take(plan_.workBytes);
    for (std::size_t n = 0; n < plan_.shape.size(); ++n) {
      const std::uint64_t width = plan_.widthOfY(n);
      plan_.panelRows.push_back(
          std::min({plan_.workBytes / (width * plan_.valueBytes), sizes_.options.mostPanelRows,
                    rowsInLaunch(sizes_.device, width, plan_.columns[n], plan_.valueBytes)}));
    }
    // A mode of one piece and one panel is over too soon to be worth stopping.
    const bool lasts =
        plan_.pieces > 1 || !std::ranges::equal(plan_.panelRows, plan_.shape, std::greater_equal());
    return finish(lasts ? largestFactor : 0);
  }

 private:
  void take(std::uint64_t allocation) { taken_ += allocatedBytes(allocation); }
  std::uint64_t spare() const { return budget_.bytes - taken_; }
  std::uint64_t allPieces() const { return plan_.pieces * plan_.shape.size(); }
  std::uint64_t leastSlots() const { return std::min(kRotatingSlots, plan_.pieces); }
  /// 0 unless the device has room to sort beside resident copies.
  std::uint64_t sortingBytes() const {
    const auto bytes = sorterBytes(plan_.shape.size(), sizes_.entries, plan_.valueBytes);
    return bytes && bytesWith(allPieces()) + *bytes <= spare() ? *bytes : 0;
  }

  /// A piece is one launch, with these flops for each entry, and these bytes and flops for each
  /// row.
  void fitPiecesToLaunch(std::uint64_t entryFlops, std::uint64_t rowBytes, std::uint64_t rowFlops) {
    std::uint64_t entryBytes = plan_.valueBytes;
    for (const Columns& columns : plan_.columns)
      entryBytes += sizeof(Index) + columns.stride() * plan_.valueBytes;
    const Device& device = sizes_.device;
    const auto costOf = [&](std::uint64_t entries) {
      const std::uint64_t rows = std::min<std::uint64_t>(entries, std::ranges::max(plan_.shape));
      return entries * device.costOf(entryBytes, entryFlops, plan_.valueBytes) +
             rows * device.costOf(rowBytes, rowFlops, plan_.valueBytes);
    };
    while (mostPieceEntries_ > 1 && costOf(mostPieceEntries_) > device.launchCost)
      mostPieceEntries_ /= 2;
  }

  std::uint64_t bytesWith(std::uint64_t slots) const {
    return allocatedBytes(slots * plan_.slotBytes) +
           allocatedBytes(plan_.pendingRows * pendingRowBytes_);
  }

  void requireRoom() const {
    if (taken_ <= budget_.bytes) return;
    refuseRank(atRank_ + " the factors and their work space need " + formatBytes(taken_), budget_,
               precision_);
  }

  /// Into equal pieces of at most so many entries.
  void cutInto(std::uint64_t entries) {
    plan_.pieces = divideUp(sizes_.entries, entries);
    entries = plan_.pieceEntries = plan_.pieces == 0 ? 0 : divideUp(sizes_.entries, plan_.pieces);
    std::uint64_t parts = 0;
    if (plan_.partEntries > 0) {
      const std::uint64_t rows = std::ranges::max(plan_.shape);
      // Beside the long rows, one comes from the piece before and one goes on in the next.
      if (pendingRowBytes_ > 0) plan_.pendingRows = std::min(rows, entries / plan_.partEntries + 2);
      parts = std::min(entries, rows + entries / plan_.partEntries) + plan_.pendingRows;
    }
    plan_.slotBytes = divideUp(partsAt(plan_, entries) + parts * sizeof(RowPart), 32) * 32;
  }

  void planSlots() {
    cutInto(mostPieceEntries_);
    if (bytesWith(allPieces()) > spare()) {
      const auto halveUntil = [&](std::uint64_t slots, std::uint64_t leastEntries) {
        while (plan_.pieceEntries > leastEntries && bytesWith(slots) > spare()) {
          cutInto(plan_.pieceEntries / 2);
        }
      };
      halveUntil(kSlotsInSpareMemory, kTileEntries);
      halveUntil(kRotatingSlots, kWarpSize);
      if (bytesWith(leastSlots()) > spare()) {
        refuseRank(atRank_ + " the factors and the least room for the tensor need " +
                       formatBytes(taken_ + bytesWith(leastSlots())),
                   budget_, precision_);
      }
    }
    if (plan_.pieces > 0) {
      plan_.slots =
          std::min({allPieces(), largestBufferIn(spare() - bytesWith(0)) / plan_.slotBytes,
                    std::min(allPieces(), sizes_.options.mostResidentPieces) + leastSlots()});
    }
    if (pendingRowBytes_ > 0) plan_.workBytes = plan_.pendingRows * pendingRowBytes_;
    if (plan_.slots == allPieces()) plan_.sortingBytes = sortingBytes();
    taken_ += bytesWith(plan_.slots) + plan_.sortingBytes;
  }

  /// The backup is left out where there is no room for it.
  SortedPlan finish(std::uint64_t backupBytes = 0) {
    requireRoom();
    planSlots();
    if (allocatedBytes(backupBytes) <= spare()) take(plan_.backupBytes = backupBytes);
    const bool streamed = plan_.slots < allPieces();
    const std::uint64_t onHost = streamed ? allPieces() - permanentPieces(plan_) : 0;
    // The host's sort keeps a number for each entry, and either has up to two for each row.
    requireHostMemory((onHost + 1) * plan_.slotBytes +
                          (plan_.sortingBytes > 0 ? 0 : 8 * sizes_.entries) +
                          std::uint64_t{16} * std::ranges::max(plan_.shape),
                      sizes_.free.host);
    plan_.summary = {.bytes = taken_,
                     .availableBytes = budget_.bytes,
                     .streamed = streamed,
                     .layout = streamed ? "sorted copies, room for " + formatCount(plan_.slots) +
                                              " of " + formatCount(allPieces()) + " pieces"
                                        : "sorted copies, resident"};
    return std::move(plan_);
  }

  const PlanSizes& sizes_;
  SortedPlan plan_;
  std::string atRank_;
  Precision precision_;
  Budget budget_;
  std::uint64_t taken_ = 0;
  std::uint64_t pendingRowBytes_ = 0;
  std::uint64_t mostPieceEntries_ =
      std::min<std::uint64_t>(kMostPieceEntries, sizes_.options.mostPieceEntries);
};

}  // namespace

std::uint64_t SortedPlan::widthOfY(std::size_t mode) const {
  std::uint64_t cells = 1;
  for (const Columns& each : columns) cells *= each.rank;
  return cells / columns[mode].rank / innerColumns(mode).rank * innerColumns(mode).stride();
}

SortedPlan makeEntryPlan(const PlanSizes& sizes, EntryUse use, const CpSetup& setup) {
  requireOrderAndRank(sizes.shape, setup.rank);
  const auto rank = static_cast<Index>(std::min(setup.rank, kRankBeyondAnyGpu));
  Planner planner(sizes, Shape(sizes.shape.size(), rank), "At rank " + formatCount(setup.rank),
                  setup.precision, setup.memoryLimit);
  return use == EntryUse::Poisson ? planner.poisson() : planner.rowSolves();
}

SortedPlan makeTuckerPlan(const PlanSizes& sizes, const TuckerSetup& setup) {
  requireOrderAndRank(sizes.shape, cellsOf(setup.ranks));
  if (setup.ranks.size() != sizes.shape.size() || cellsOf(setup.ranks) > kMaxCoreCells) {
    throw Error("Tucker needs a rank for each mode, and a core of at most " +
                formatCount(kMaxCoreCells) + " cells.");
  }
  return Planner(sizes, setup.ranks, "At ranks " + formatShape(setup.ranks), setup.precision,
                 setup.memoryLimit)
      .tucker();
}

}  // namespace fibra::gpu

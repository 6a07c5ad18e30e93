#include "fibra/gpu/cp/plan.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/system.hpp"
#include "fibra/gpu/blco/encode.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {
namespace {

/// One is crossing the link, one is being computed on, and one is queued behind the first.
constexpr std::uint64_t kSlots = 3;
constexpr std::uint64_t kMostStreamedEntries = 1 << 21;
/// Under this many pieces, too much of the spare memory would be left over.
constexpr std::uint64_t kPiecesInSpareMemory = 8;

class Planner {
 public:
  Planner(const Shape& shape, std::uint64_t entries, const CpSetup& setup,
          const GpuOptions& options, std::uint64_t freeBytes)
      : plan_{shape, BlcoLayout(shape, options.wordBits)},
        entries_(entries),
        setup_(setup),
        options_(options),
        valueBytes_(setup.precision == Precision::Float64 ? sizeof(double) : sizeof(float)),
        budget_(freeBytes, setup.memoryLimit) {}

  Plan make(const Device& device, std::uint64_t freeOnHost, std::optional<unsigned> onlyMode) {
    planFactors();
    plan_.entries = entries_;
    plan_.lists = cheapestLists(onlyMode);
    if (plan_.lists) {
      plan_.modes.resize(plan_.shape.size());
      plan_.summary = {taken_ + plan_.lists->listBytes + plan_.lists->sortingBytes, budget_.bytes,
                       false, plan_.lists->description};
      return std::move(plan_);
    }
    // A piece is one launch.
    const std::uint64_t operands = plan_.shape.size() * setup_.rank;
    const std::uint64_t inLaunch =
        device.itemsInLaunch((operands + 4) * valueBytes_ + 8, operands, valueBytes_);
    cutInto(std::min<std::uint64_t>(options_.mostPieceEntries, inLaunch));
    const std::uint64_t whole = allocatedBytes(tensorBytes(plan_.pieceEntries));
    const bool fits = whole <= spare() && plan_.pieces <= options_.mostResidentPieces;
    // Private copies are a luxury: they never push the tensor out, or take much from it.
    planModes(device, fits ? spare() - whole : spare() / 16);
    if (fits) {
      plan_.residentPieces = plan_.pieces;
      plan_.residentBytes = tensorBytes(plan_.pieceEntries);
    } else {
      planStreaming(whole);
    }
    taken_ +=
        allocatedBytes(plan_.residentBytes) + plan_.slotCount * allocatedBytes(plan_.slotBytes);
    checkHost(freeOnHost);

    plan_.summary = {.bytes = taken_,
                     .availableBytes = budget_.bytes,
                     .streamed = !fits,
                     .layout = fits ? "BLCO, resident"
                                    : "BLCO, " + formatCount(plan_.residentPieces) + " of " +
                                          formatCount(plan_.pieces, "piece", "pieces") +
                                          " resident"};
    return std::move(plan_);
  }

 private:
  std::uint64_t spare() const { return budget_.bytes - taken_; }
  std::uint64_t rowBytes() const { return plan_.columns.stride() * valueBytes_; }
  std::uint64_t pieceBytes(std::uint64_t entries) const {
    return PieceFormat(plan_.layout, entries, valueBytes_).mostBytes();
  }
  std::uint64_t tensorBytes(std::uint64_t pieceEntries) const {
    return entries_ / pieceEntries * pieceBytes(pieceEntries) + pieceBytes(entries_ % pieceEntries);
  }
  void cutInto(std::uint64_t pieceEntries) {
    plan_.pieceEntries = pieceEntries;
    plan_.pieces = divideUp(entries_, pieceEntries);
  }

  [[noreturn]] void refuse(const std::string& need) const {
    refuseRank("At rank " + formatCount(setup_.rank) + " " + need, budget_, setup_.precision);
  }

  void planFactors() {
    if (setup_.rank > kRankBeyondAnyGpu) refuse("the Gram matrix alone needs over 512 GiB");
    plan_.columns = {static_cast<unsigned>(setup_.rank)};
    const std::uint64_t span = plan_.columns.span();
    plan_.transformBytes = span * span * valueBytes_;
    plan_.sumBytes = plan_.columns.sumCount() * sizeof(double);
    plan_.resultBytes = std::ranges::max(plan_.shape) * rowBytes();

    for (const Index length : plan_.shape) taken_ += allocatedBytes(length * rowBytes());
    taken_ += allocatedBytes(plan_.resultBytes) + allocatedBytes(plan_.transformBytes) +
              allocatedBytes(plan_.sumBytes);
    if (taken_ > budget_.bytes)
      refuse("the factors and their work space need " + formatBytes(taken_));
  }

  /// Those that are asked for, or else the cheapest that fit. BLCO could never make up for being
  /// sorted on the host.
  std::optional<ListPlan> cheapestLists(std::optional<unsigned> onlyMode) const {
    const GpuOptions usual;
    if (options_.layout == GpuLayout::Blco || options_.resolution != usual.resolution ||
        options_.mostPieceEntries != usual.mostPieceEntries ||
        options_.mostResidentPieces != usual.mostResidentPieces ||
        options_.wordBits != usual.wordBits)
      return std::nullopt;
    const ListSizes sizes{plan_.shape, entries_, valueBytes_, rowBytes()};
    const bool forced = options_.layout != GpuLayout::Automatic;
    std::vector<ListPlan> plans = listPlans(sizes, onlyMode);
    std::erase_if(plans, [&](const ListPlan& lists) {
      return lists.listBytes + lists.sortingBytes > spare();
    });
    const auto best = std::ranges::min_element(plans, {}, [&](const ListPlan& lists) {
      return std::pair(forced && lists.layout != options_.layout, lists.cost);
    });
    return best == plans.end() ? std::nullopt : std::optional(*best);
  }

  /// A mode is short if its whole result fits in shared memory beside a tile. Then every thread
  /// block would be adding to the same few rows, and sums them on its own first.
  void planModes(const Device& device, std::uint64_t room) {
    const std::uint64_t cacheBytes = std::min<std::uint64_t>(
        kRowCacheBytes, device.sharedBytesLimit - tileBytes(plan_.shape.size(), valueBytes_));
    const std::uint64_t cacheRows = cacheBytes / rowBytes();
    const std::uint64_t before = allocatedBytes(plan_.resultBytes);
    const std::uint64_t most = largestBufferIn(before + room);

    for (const Index length : plan_.shape) {
      ModePlan& mode = plan_.modes.emplace_back();
      const bool hierarchical = options_.resolution == ConflictResolution::Automatic
                                    ? length <= cacheRows
                                    : options_.resolution == ConflictResolution::Hierarchical;
      if (!hierarchical || length == 0) continue;
      mode.cachedRows = std::min<std::uint64_t>(length, cacheRows);
      mode.copies = std::min<std::uint64_t>(kMaxPrivateCopies, most / (length * rowBytes()));
      plan_.resultBytes = std::max(plan_.resultBytes, rowBytes() * length * mode.copies);
    }
    taken_ += allocatedBytes(plan_.resultBytes) - before;
  }

  void planStreaming(std::uint64_t wholeBytes) {
    const auto bytesOf = [&](std::uint64_t pieces, std::uint64_t entries) {
      return pieces * allocatedBytes(pieceBytes(entries));
    };
    std::uint64_t entries = std::min(plan_.pieceEntries, kMostStreamedEntries);
    while (entries > kTileEntries && bytesOf(kPiecesInSpareMemory, entries) > spare()) entries /= 2;
    while (entries > kWarpSize && bytesOf(kSlots, entries) > spare()) entries /= 2;
    if (bytesOf(kSlots, entries) > spare()) {
      refuse("the factors and the least room for the tensor need " +
             formatBytes(taken_ + std::min(wholeBytes, bytesOf(kSlots, entries))));
    }

    cutInto(entries);
    plan_.slotBytes = pieceBytes(entries);
    const std::uint64_t rest = spare() - bytesOf(kSlots, entries);
    plan_.residentPieces = std::min(
        {largestBufferIn(rest) / plan_.slotBytes, plan_.pieces - 1, options_.mostResidentPieces});
    plan_.residentBytes = plan_.residentPieces * plan_.slotBytes;
    plan_.slotCount = std::min(kSlots, plan_.pieces - plan_.residentPieces);
  }

  void checkHost(std::uint64_t free) const {
    const std::uint64_t streamed = tensorBytes(plan_.pieceEntries) - plan_.residentBytes;
    requireHostMemory(sortingBytes(plan_.layout, entries_) + streamed + plan_.slotBytes, free);
  }

  Plan plan_;
  std::uint64_t entries_;
  const CpSetup& setup_;
  const GpuOptions& options_;
  std::uint64_t valueBytes_;
  Budget budget_;
  std::uint64_t taken_ = 0;
};

}  // namespace

FreeMemory FreeMemory::now() { return {freeDeviceMemory(), availableMemory()}; }

void requireOrderAndRank(const Shape& shape, std::size_t rank) {
  if (shape.size() < kMinCpOrder || shape.size() > kMaxModes || rank == 0) {
    throw Error("The GPU decomposes tensors of 2 to 8 modes, at a rank of 1 or more.");
  }
}

void refuseRank(const std::string& need, const Budget& budget, Precision precision) {
  throw DoesNotFit(need + " on the GPU, but " + budget.shortfall() + ", " +
                   (precision == Precision::Float64 ? "use FP32, " : "") + "or lower the rank.");
}

void requireHostMemory(std::uint64_t need, std::uint64_t free) {
  if (need <= free) return;
  throw DoesNotFit("Preparing the tensor for the GPU needs " + formatBytes(need) +
                   " of main memory, and " + formatBytes(free) + " is free. Compute on the CPU.");
}

Plan makePlan(const Shape& shape, std::uint64_t entries, const CpSetup& setup,
              const GpuOptions& options, const Device& device, FreeMemory free,
              std::optional<unsigned> onlyMode) {
  requireOrderAndRank(shape, setup.rank);
  return Planner(shape, entries, setup, options, free.device).make(device, free.host, onlyMode);
}

}  // namespace fibra::gpu

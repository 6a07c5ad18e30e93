#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/gpu/products/products.hpp"
#include "fibra/gpu/products/spgemm_pass.hpp"
#include "fibra/gpu/products/spgemm_pieces.hpp"

namespace fibra::gpu {
namespace {

/// B stays on the device if it leaves a quarter of the memory for the passes.
struct SpgemmPlan {
  SpgemmPlan(const ProductContext& context, std::uint64_t rowsOfB, std::uint64_t entriesOfB)
      : right(rowsOfB, entriesOfB, context.valueBytes),
        available(context.budget.bytes),
        resident(allocatedBytes(right.bytes) <= available / 4 * 3),
        numeric{context.valueBytes, !resident,
                available - (resident ? allocatedBytes(right.bytes) : 0)} {
    context.requirePanels(Kernel::Spgemm);
  }

  MemoryPlan summary(std::uint64_t passBytes, bool inPanels) const {
    return {.bytes = available - numeric.room + passBytes,
            .availableBytes = available,
            .streamed = inPanels || !resident,
            .layout = !resident  ? "binned rows, in panels, gathering rows of B"
                      : inPanels ? "binned rows, in panels; B resident"
                                 : "binned rows, resident"};
  }

  RowsFormat right;
  std::uint64_t available;
  bool resident;
  PassCosts numeric;
};

void sumLengths(std::span<std::uint64_t> lengths, Trace* trace) {
  const TraceScope scope(trace, {.name = "SpGEMM: sum lengths", .bytes = 2 * lengths.size_bytes()});
  std::inclusive_scan(lengths.begin(), lengths.end(), lengths.begin());
}

template <class T>
class Spgemm final : public SparseProduct {
 public:
  Spgemm(const ProductContext& context, const SparseView& a, const SparseView& b, Trace* trace)
      : plan_(context, b.rows(), b.entries()),
        estimate_(estimateSpgemm(
            context, {Kernel::Spgemm, a.rows(), b.rows(), b.columns, a.entries(), b.entries()})),
        factors_(a, b, trace),
        right_(Place::Device, plan_.resident ? plan_.right.bytes : 0, "right operand", trace),
        conveyor_(context.device, trace, context.mirrors),
        // A row has one thread block, and so one multiprocessor's share of a launch.
        mostRowProducts_(
            divideUp(productsInLaunch(context.device), context.device.multiprocessors)) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (factors_.products[i] > mostRowProducts_ ||
          !plan_.numeric.holdsRow(a.offsets[i + 1] - a.offsets[i], factors_.products[i],
                                  b.columns)) {
        factors_.oversized.push_back(i);
      }
    }
  }

  void load(const Job& job) {
    if (!plan_.resident) return;
    conveyor_.run(job,
                  [&] { plan_.right.send<T>(conveyor_.link(), right_.data(), factors_.b, "B"); });
  }

  MemoryPlan plan() const override {
    return passBytes_ == 0 ? estimate_ : plan_.summary(passBytes_, inPanels_);
  }

  Buffer<std::uint64_t> count(const Job& job) override {
    CompressedRows lengths;
    pass(factors_, right_.data(), lengths, job);
    forEachOversizedRow(job, [&](Index row, const RowPieces::Entries& entries) {
      lengths.offsets[row + std::size_t{1}] = entries.size();
    });
    sumLengths(lengths.offsets, job.trace);
    return std::move(lengths.offsets);
  }

  void fill(CompressedRows& result, const Job& job) override {
    pass(factors_, right_.data(), result, job);
    forEachOversizedRow(job, [&](Index row, const RowPieces::Entries& entries) {
      for (std::size_t e = 0, place = result.offsets[row]; e < entries.size(); ++e, ++place) {
        std::tie(result.indices[place], result.values[place]) = entries[e];
      }
    });
  }

 private:
  void pass(const Factors& factors, const std::byte* residentB, CompressedRows& result,
            const Job& job) {
    SpgemmPass<T> one(conveyor_, factors, residentB, plan_.numeric.room, result, job.trace);
    passBytes_ = std::max(passBytes_, one.cut().input.total() + one.cut().output.total());
    inPanels_ |= one.cut().streamed || !factors_.oversized.empty();
    one.run(job);
  }

  /// The GPU multiplies such a row in pieces, and the host merges them. Nothing is kept from
  /// counting, since the result may yet be refused.
  void forEachOversizedRow(const Job& job,
                           const std::function<void(Index, const RowPieces::Entries&)>& take) {
    const PassCosts costs{sizeof(T), true, plan_.numeric.room};
    std::uint64_t products = std::min<std::uint64_t>(kMostPanelBytes / sizeof(T), mostRowProducts_);
    while (!costs.holdsRow(products, products, products)) products /= 2;

    for (std::span<const Index> rows = factors_.oversized; !rows.empty();) {
      const RowPieces pieces(factors_, rows, products);
      const Factors factors(pieces.left(), pieces.right(), job.trace);
      const double done = 1 - static_cast<double>(rows.size()) / factors_.oversized.size();
      job.report({"Multiplying the longest rows", done});
      const Job quiet{.stop = job.stop, .trace = job.trace};
      CompressedRows parts;
      pass(factors, nullptr, parts, quiet);
      sumLengths(parts.offsets, job.trace);
      parts.indices.resize(parts.offsets.back());
      parts.values.resize(parts.offsets.back());
      pass(factors, nullptr, parts, quiet);

      const TraceScope scope(job.trace, {.name = "SpGEMM: merge pieces",
                                         .bytes = 2 * compressedBytes(0, parts.values.size())});
      parallelFor(pieces.rows().size(),
                  [&](std::size_t k) { take(pieces.rows()[k], pieces.merge(k, parts.view())); });
      rows = rows.subspan(pieces.rows().size());
    }
  }

  SpgemmPlan plan_;
  MemoryPlan estimate_;
  Factors factors_;
  Memory right_;
  Conveyor conveyor_;
  std::uint64_t mostRowProducts_;
  std::uint64_t passBytes_ = 0;  ///< The most that a pass has taken.
  bool inPanels_ = false;
};

}  // namespace

MemoryPlan estimateSpgemm(const ProductContext& context, const ProductSizes& sizes) {
  const SpgemmPlan plan(context, sizes.inner, sizes.rightEntries);
  const std::uint64_t whole =
      allocatedBytes(plan.numeric.input(sizes.rows, sizes.leftEntries, 0, 0)) +
      allocatedBytes(sizes.rows * sizeof(std::uint32_t));
  const bool inPanels = !plan.resident || whole > plan.numeric.room;
  return plan.summary(inPanels ? std::min(plan.numeric.room, 4 * kMostPanelBytes) : whole,
                      inPanels);
}

std::unique_ptr<SparseProduct> prepareSpgemm(const ProductContext& context, const SparseView& a,
                                             const SparseView& b, const Job& job,
                                             std::unique_lock<std::mutex> planning) {
  const auto make = [&]<class T>(T /*precision*/) -> std::unique_ptr<SparseProduct> {
    auto product = std::make_unique<Spgemm<T>>(context, a, b, job.trace);
    planning.unlock();
    product->load(job);
    return product;
  };
  return context.valueBytes == sizeof(float) ? make(0.0F) : make(0.0);
}

}  // namespace fibra::gpu

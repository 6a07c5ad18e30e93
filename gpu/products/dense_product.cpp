#include "fibra/gpu/products/products.hpp"
#include "fibra/gpu/products/transfers.hpp"

namespace fibra::gpu {
namespace {

/// The largest panel is `rows` × `inner` times `inner` × `columns`.
class DensePlan {
 public:
  /// `sameOperands` is for AᵀA. Halves a panel's longest side until the buffers fit, and it is
  /// quick enough for one launch.
  DensePlan(const ProductContext& context, const ProductSizes& whole, bool transposeA,
            bool sameOperands)
      : sizes(whole), panel(whole), transposed(transposeA), context_(context), same_(sameOperands) {
    if (isEmpty()) return;
    streamed_ = !fits(context.budget.bytes);
    if (streamed_) {
      context.requirePanels(sizes.kernel);
    } else {
      cutOneSide();
    }
    const std::uint64_t room =
        std::min(context.budget.bytes, streamed_ ? 4 * kMostPanelBytes : UINT64_MAX);
    while ((!fits(room) || launches() > 1) && longest() > kQuad)
      longest() = roundUp(divideUp(longest(), 2), kQuad);
  }

  bool isEmpty() const { return sizes.rows == 0 || sizes.inner == 0 || sizes.columns == 0; }
  /// B's panels are A's.
  bool shares() const { return same_ && !cutsRows() && !cutsColumns(); }

  BufferPlan left() const {
    return transposed ? buffers(cutsRows() || cutsInner(), panel.inner, panel.rows)
                      : buffers(cutsRows() || cutsInner(), panel.rows, panel.inner);
  }
  BufferPlan right() const {
    return shares() ? BufferPlan{}
                    : buffers(cutsInner() || cutsColumns(), panel.inner, panel.columns);
  }
  BufferPlan result() const {
    return buffers(cutsRows() || cutsColumns(), panel.rows, panel.columns);
  }
  std::uint64_t stride(std::uint64_t columns) const {
    return strideOf(sizes.kernel, columns, context_.valueBytes);
  }

  MemoryPlan summary() const {
    const std::uint64_t panels = !streamed_ ? 1
                                            : divideUp(sizes.rows, panel.rows) *
                                                  divideUp(sizes.inner, panel.inner) *
                                                  divideUp(sizes.columns, panel.columns);
    return {.bytes = isEmpty() ? 0 : bytes(),
            .availableBytes = context_.budget.bytes,
            .streamed = streamed_,
            .layout = streamed_ ? "row-major, in " + formatCount(panels) + " panels"
                                : "row-major, resident"};
  }

  ProductSizes sizes;
  ProductSizes panel;
  bool transposed;

 private:
  std::uint64_t& longest() {
    std::uint64_t& longer = panel.rows >= panel.columns ? panel.rows : panel.columns;
    return panel.inner >= longer ? panel.inner : longer;
  }

  /// That a panel's cost calls for. A tile of the result reads its strips of both operands.
  std::uint64_t launches() const {
    constexpr std::uint64_t kTileSide = 64;
    const std::uint64_t reads = panel.inner * (panel.rows * divideUp(panel.columns, kTileSide) +
                                               panel.columns * divideUp(panel.rows, kTileSide));
    const Device& device = context_.device;
    return divideUp(
        device.costOf((reads + panel.rows * panel.columns) * context_.valueBytes,
                      2 * panel.rows * panel.inner * panel.columns, context_.valueBytes),
        device.launchCost);
  }

  /// Where all fits, panels along one side alone send nothing twice.
  void cutOneSide() {
    constexpr std::uint64_t kShortestSide = 64;
    const std::uint64_t panels =
        std::max(context_.device.overlapPanels(bytes()), launches() > 1 ? 2 * launches() : 1);
    std::uint64_t& side = longest();
    side = std::min(side, roundUp(divideUp(side, panels), kShortestSide));
    if (!fits(context_.budget.bytes)) panel = sizes;
  }

  bool cutsRows() const { return panel.rows < sizes.rows; }
  bool cutsInner() const { return panel.inner < sizes.inner; }
  bool cutsColumns() const { return panel.columns < sizes.columns; }
  BufferPlan buffers(bool cut, std::uint64_t rows, std::uint64_t columns) const {
    return {cut ? 2U : 1U, rows * stride(columns) * context_.valueBytes};
  }
  std::uint64_t bytes() const { return left().total() + right().total() + result().total(); }

  bool fits(std::uint64_t room) const {
    // The first test keeps the second from overflowing.
    const auto [rows, inner, columns] =
        std::array{1.0 * panel.rows, 1.0 * panel.inner, 1.0 * panel.columns};
    return rows * inner + (rows + inner) * columns <= static_cast<double>(room) && bytes() <= room;
  }

  const ProductContext& context_;
  bool same_;
  bool streamed_ = false;
};

template <class T>
class DenseProduct {
 public:
  DenseProduct(const ProductContext& context, const DensePlan& plan, Trace* trace)
      : plan_(plan),
        tiled_(context.options.tiledDense),
        left_(plan.left(), "left operand", trace),
        right_(plan.right(), "right operand", trace),
        result_(plan.result(), "result", trace),
        conveyor_(context.device, trace, context.mirrors) {}

  void run(DenseView a, DenseView b, std::span<double> c, const Job& job) {
    const std::uint64_t tiles = divideUp(plan_.sizes.rows, plan_.panel.rows) * across_;
    conveyor_.run(job, [&] {
      for (std::uint64_t tile = 0; tile < tiles; ++tile) {
        for (std::uint64_t k = 0; k < deep_; ++k) {
          conveyor_.beginPanel("Multiplying", tile * deep_ + k, tiles * deep_);
          multiplyPanel(a, b, c, tile / across_, k, tile % across_);
        }
      }
    });
    if (!work_.symmetric()) return;
    for (std::size_t i = 0; i < b.columns; ++i) {
      for (std::size_t j = 0; j < i; ++j) c[i * b.columns + j] = c[j * b.columns + i];
    }
  }

 private:
  Block blockOf(Range rows, Range columns) const {
    return {rows, columns, plan_.stride(columns.count)};
  }

  /// The result's panel stays on the device while `k` runs through the inner dimension.
  void multiplyPanel(DenseView a, DenseView b, std::span<double> c, std::uint64_t i,
                     std::uint64_t k, std::uint64_t j) {
    const Range rows = Range::part(i, plan_.panel.rows, plan_.sizes.rows);
    const Range inner = Range::part(k, plan_.panel.inner, plan_.sizes.inner);
    const Range columns = Range::part(j, plan_.panel.columns, plan_.sizes.columns);
    work_.sizes = {plan_.sizes.kernel, rows.count, inner.count, columns.count};
    work_.transposed = plan_.transposed;
    work_.tiled = tiled_;
    work_.adds = k > 0;
    work_.a = bringBlock<T>(conveyor_, left_, i * deep_ + k, a,
                            plan_.transposed ? blockOf(inner, rows) : blockOf(rows, inner), "A");
    work_.b = plan_.shares() ? work_.a
                             : bringBlock<T>(conveyor_, right_, j * deep_ + k, b,
                                             blockOf(inner, columns), "B");
    if (k == 0) work_.result = reinterpret_cast<T*>(conveyor_.vacate(result_));
    launchDense(conveyor_.streams().main, work_);
    if (k + 1 < deep_) return;
    conveyor_.deliver(result_, [=, this](const std::byte* from) {
      fetchBlock(conveyor_.link(), reinterpret_cast<const T*>(from), c, plan_.sizes.columns,
                 blockOf(rows, columns), !work_.symmetric());
    });
  }

  const DensePlan& plan_;
  bool tiled_;
  std::uint64_t across_ = divideUp(plan_.sizes.columns, plan_.panel.columns);
  std::uint64_t deep_ = divideUp(plan_.sizes.inner, plan_.panel.inner);
  Buffers left_;
  Buffers right_;
  Buffers result_;
  Conveyor conveyor_;
  DenseWork<T> work_;
};

}  // namespace

MemoryPlan estimateDense(const ProductContext& context, const ProductSizes& sizes) {
  return DensePlan(context, sizes, sizes.kernel == Kernel::Gram, false).summary();
}

MemoryPlan multiplyDense(const ProductContext& context, DenseView a, bool transposeA, DenseView b,
                         std::span<double> c, const Job& job,
                         std::unique_lock<std::mutex> planning) {
  const DensePlan plan(context, denseSizes(a.rows, a.columns, transposeA, b.columns), transposeA,
                       transposeA && a.values == b.values && a.columns == b.columns);
  const auto run = [&](auto product) {
    planning.unlock();
    product.run(a, b, c, job);
  };
  if (plan.isEmpty()) {
    std::ranges::fill(c, 0);
  } else if (context.valueBytes == sizeof(float)) {
    run(DenseProduct<float>(context, plan, job.trace));
  } else {
    run(DenseProduct<double>(context, plan, job.trace));
  }
  return plan.summary();
}

}  // namespace fibra::gpu

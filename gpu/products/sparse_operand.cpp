#include "fibra/gpu/products/sparse_tiles.hpp"

namespace fibra::gpu {
namespace {

/// A product in which there is nothing to sum.
class EmptyOperand final : public SparseOperand {
 public:
  EmptyOperand(const SparseView& matrix, MemoryPlan plan)
      : matrix_(matrix), plan_(std::move(plan)) {}

  MemoryPlan plan() const override { return plan_; }
  void multiply(DenseView /*b*/, std::span<double> c, const Job& /*job*/) override {
    std::ranges::fill(c, 0);
  }
  void sample(DenseView /*x*/, DenseView /*y*/, std::span<double> out,
              const Job& /*job*/) override {
    std::ranges::transform(matrix_.values, out.begin(), [](double value) { return value * 0; });
  }

 private:
  SparseView matrix_;
  MemoryPlan plan_;
};

template <class T>
class TiledOperand final : public SparseOperand {
 public:
  TiledOperand(const ProductContext& context, Kernel kernel, const SparseView& matrix,
               const SparsePlan& plan, const Job& job)
      : kernel_(kernel),
        matrix_(matrix),
        plainRows_(context.options.plainRows),
        tiles_(cutTiles(matrix, plan.limits, plainRows_, job)),
        plan_(withTiles(plan)),
        resident_(Place::Device, plan_.tiles.count == 1 ? plan_.tiles.bytes : 0, "sparse matrix",
                  job.trace),
        streamed_(plan_.tiles.count == 1 ? BufferPlan{} : plan_.tiles, "sparse matrix", job.trace),
        right_(plan_.right, "right operand", job.trace),
        left_(plan_.left, kernel == Kernel::Spmm ? "result" : "left operand", job.trace),
        sampled_(plan_.sampled, "result", job.trace),
        conveyor_(context.device, job.trace, context.mirrors) {}

  MemoryPlan plan() const override { return plan_.summary(); }

  void multiply(DenseView b, std::span<double> c, const Job& job) override {
    T* result = nullptr;
    forEachStep(b, job, [&](Step& step) {
      if (!step.tile.continues) result = reinterpret_cast<T*>(conveyor_.vacate(left_));
      step.arguments.result = result;
      step.arguments.adds = step.tile.continues;
      launchSparse(conveyor_.streams(), step.work, step.arguments);
      if (&step.tile != &tiles_.back() && (&step.tile + 1)->continues) return;
      conveyor_.deliver(left_, [this, c, block = step.block](const std::byte* from) {
        fetchBlock(conveyor_.link(), reinterpret_cast<const T*>(from), c, plan_.wholeWidth, block);
      });
    });
  }

  void sample(DenseView x, DenseView y, std::span<double> out, const Job& job) override {
    forEachStep(y, job, [&](Step& step) {
      if (step.tile.matrix.entries() == 0) return;
      step.arguments.left = bringBlock<T>(
          conveyor_, left_, step.panel * matrix_.rows() + step.tile.rows.first, x, step.block, "X");
      step.arguments.result = reinterpret_cast<T*>(conveyor_.vacate(sampled_));
      step.arguments.scales = plan_.width == plan_.wholeWidth;
      launchSparse(conveyor_.streams(), step.work, step.arguments);
      conveyor_.deliver(sampled_, [this, out, &tile = step.tile,
                                   columns = step.block.columns](const std::byte* from) {
        fetchSampled(reinterpret_cast<const T*>(from), tile, columns, out);
      });
    });
  }

 private:
  /// One tile for one panel of columns, with the tile and the right operand on the device.
  struct Step {
    std::uint64_t panel;
    const SparseTile& tile;
    Block block;  ///< Of C or X.
    SparseWork work;
    SparseArguments<T> arguments;
  };

  SparsePlan withTiles(SparsePlan plan) {
    std::uint64_t largest = 0;
    for (const SparseTile& tile : tiles_) {
      const std::uint64_t bytes = TileFormat<T>(tile).bytes();
      starts_.push_back(starts_.back() + bytes);
      largest = std::max(largest, bytes);
    }
    plan.placeTiles(starts_.back(), largest);
    return plan;
  }

  Step stepOf(std::uint64_t panel, std::size_t number, DenseView right) {
    const SparseTile& tile = tiles_[number];
    const TileFormat<T> format(tile);
    // A resident tile is sent at its first use, beside the kernels of the one before.
    if (resident_.bytes() > 0 && number == sentTiles_) {
      format.send(conveyor_.link(), resident_.data() + starts_[number]);
      conveyor_.awaitSent();
      ++sentTiles_;
    }
    const std::byte* buffer = resident_.bytes() > 0
                                  ? resident_.data() + starts_[number]
                                  : conveyor_.bring(streamed_, number, [&](std::byte* to) {
                                      format.send(conveyor_.link(), to);
                                    });
    const Range columns = Range::part(panel, plan_.width, plan_.wholeWidth);
    const std::uint64_t stride = strideOf(kernel_, columns.count, sizeof(T));

    const bool gathers = plan_.limits.columns > 0;
    const SparseView& served = gathers ? tile.matrix : matrix_;  // By this part of B or Y.
    SparseArguments<T> arguments = format.argumentsAt(buffer);
    arguments.right = bringBlock<T>(
        conveyor_, right_, panel * tiles_.size() + (gathers ? number : 0), right,
        {{0, served.columns}, columns, stride, tile.picked}, kernel_ == Kernel::Spmm ? "B" : "Y");
    arguments.stride = stride;
    arguments.wholeRows = plainRows_;
    return {panel,
            tile,
            {tile.rows, columns, stride},
            {kernel_, tile.counts, columns.count, freshShare(served.columns, served.entries())},
            arguments};
  }

  void forEachStep(DenseView right, const Job& job, const std::function<void(Step&)>& finish) {
    const std::uint64_t steps = divideUp(plan_.wholeWidth, plan_.width) * tiles_.size();
    conveyor_.run(job, [&] {
      for (std::uint64_t k = 0; k < steps; ++k) {
        conveyor_.beginPanel("Multiplying", k, steps);
        Step step = stepOf(k / tiles_.size(), k % tiles_.size(), right);
        finish(step);
      }
    });
  }

  /// Over several panels of columns the host sums the inner products, and then scales them.
  void fetchSampled(const T* from, const SparseTile& tile, Range columns, std::span<double> out) {
    if (columns.count == plan_.wholeWidth && tile.places.empty())
      return conveyor_.link().fetch(from, out.subspan(tile.placeOf(0), tile.matrix.entries()),
                                    "result");
    const bool adds = columns.first > 0;
    const bool scales = adds && columns.end() == plan_.wholeWidth;
    conveyor_.link().fetch(from, tile.matrix.entries(), "result",
                           [=, &tile](std::uint64_t begin, std::uint64_t end, const T* staged) {
                             for (std::uint64_t e = begin; e < end; ++e, ++staged) {
                               double& sum = out[tile.placeOf(e)];
                               sum = adds ? sum + *staged : *staged;
                               if (scales) sum *= tile.matrix.values[e];
                             }
                           });
  }

  Kernel kernel_;
  SparseView matrix_;
  bool plainRows_;
  std::vector<SparseTile> tiles_;
  std::vector<std::uint64_t> starts_{0};  ///< Of each tile among them all.
  SparsePlan plan_;
  Memory resident_;
  std::size_t sentTiles_ = 0;
  Buffers streamed_;
  Buffers right_;
  Buffers left_;
  Buffers sampled_;
  Conveyor conveyor_;
};

}  // namespace

std::unique_ptr<SparseOperand> prepareSparse(const ProductContext& context, Kernel kernel,
                                             const SparseView& a, std::size_t width,
                                             const Job& job) {
  const SparsePlan plan(context,
                        kernel == Kernel::Spmm
                            ? ProductSizes{kernel, a.rows(), a.columns, width, a.entries()}
                            : ProductSizes{kernel, a.rows(), width, a.columns, a.entries()});
  if (a.entries() == 0 || width == 0) return std::make_unique<EmptyOperand>(a, plan.summary());
  if (context.valueBytes == sizeof(float))
    return std::make_unique<TiledOperand<float>>(context, kernel, a, plan, job);
  return std::make_unique<TiledOperand<double>>(context, kernel, a, plan, job);
}

}  // namespace fibra::gpu

#include <bit>
#include <cmath>

#include "fibra/base/parallel.hpp"
#include "fibra/gpu/products/masked_plan.hpp"

namespace fibra::gpu {
namespace {

constexpr std::size_t kTaskEntries = 1 << 15;

/// The pairs of one launch. Their rows count from the first of their panels.
struct Batch {
  Buffer<RowPair> pairs;
  Buffer<std::uint64_t> maskEntries;
  MaskedWork work;
};

/// For each panel of X in turn, the panels of Y that the mask pairs with it pass through the
/// device. The host adds up their sums, and multiplies by the mask, whose values it keeps.
template <class T>
class MaskedProduct {
 public:
  MaskedProduct(const ProductContext& context, const MaskedPlan& plan, const SparseView& x,
                const SparseView& y, Trace* trace)
      : plan_(plan),
        x_(x),
        y_(y),
        trace_(trace),
        xBuffers_(plan.x, "left operand", trace),
        yBuffers_(plan.y, "right operand", trace),
        pairs_(plan.pairs, "pairs of rows", trace),
        sums_(plan.sums, "result", trace),
        conveyor_(context.device, trace, context.mirrors) {}

  void run(const SparseView& mask, std::span<double> out, const Job& job) {
    yPanels_ = cutRowPanels(y_, plan_.y.bytes, sizeof(T));
    xPanels_ = plan_.x.count == 0 ? yPanels_ : cutRowPanels(x_, plan_.x.bytes, sizeof(T));
    std::ranges::fill(out, -0.0);
    conveyor_.run(job, [&] {
      std::uint64_t launches = 0;
      for (std::size_t left = 0; left < xPanels_.size(); ++left) {
        std::vector<std::vector<Batch>> batches = listPairs(mask, xPanels_[left]);
        for (std::size_t right = 0; right < yPanels_.size(); ++right) {
          for (std::size_t k = 0; k < batches[right].size(); ++k) {
            const double panels = static_cast<double>(left * yPanels_.size() + right) +
                                  static_cast<double>(k) / batches[right].size();
            conveyor_.beginPanelAt("Multiplying", launches,
                                   panels / static_cast<double>(xPanels_.size() * yPanels_.size()));
            multiply(left, right, launches++, std::move(batches[right][k]), out);
          }
        }
      }
    });

    const TraceScope scope(
        trace_,
        {.name = "Masked SpGEMM: scale", .bytes = 3 * out.size_bytes(), .flops = out.size()});
    parallelBlocks(out.size(), kTaskEntries, [&](std::size_t begin, std::size_t end) {
      for (std::size_t e = begin; e < end; ++e) {
        out[e] = out[e] == 0 && std::signbit(out[e]) ? 0 : mask.values[e] * out[e];
      }
    });
  }

 private:
  /// By panel of Y. A pair with an empty row is left out.
  std::vector<std::vector<Batch>> listPairs(const SparseView& mask, const RowPanel& left) const {
    const TraceScope scope(trace_, {.name = "Masked SpGEMM: list pairs",
                                    .bytes = sliceOf(mask, left.rows).entries() *
                                             (sizeof(Index) + 2 * sizeof(RowPair))});
    std::vector<std::vector<Batch>> all(yPanels_.size());
    for (std::uint64_t i = left.rows.first; i < left.rows.end(); ++i) {
      for (std::uint64_t e = mask.offsets[i]; e < mask.offsets[i + 1]; ++e) {
        const std::uint64_t j = mask.indices[e];
        auto right = std::ranges::partition_point(
            yPanels_, [&](const RowPanel& panel) { return panel.rows.end() <= j; });
        for (; right != yPanels_.end() && right->rows.first <= j; ++right) {
          const auto [shorter, longer] =
              std::minmax({left.lengthOf(x_, i), right->lengthOf(y_, j)});
          if (shorter == 0 || !left.mayMeet(*right)) continue;
          std::vector<Batch>& batches = all[right - yPanels_.begin()];
          if (batches.empty() || batches.back().pairs.size() == plan_.batch ||
              batches.back().work.probes >= plan_.mostProbes)
            batches.emplace_back();
          Batch& batch = batches.back();
          batch.pairs.push_back(
              {static_cast<Index>(i - left.rows.first), static_cast<Index>(j - right->rows.first)});
          batch.maskEntries.push_back(e);
          batch.work.shorterEntries += shorter;
          batch.work.probes += shorter * std::bit_width(longer);
        }
      }
    }
    return all;
  }

  static RowsFormat formatOf(const RowPanel& panel) {
    return {panel.rows.count, panel.entries.count, sizeof(T)};
  }

  RowsView<T> bring(Buffers& buffers, const SparseView& matrix, std::span<const RowPanel> panels,
                    std::size_t number, const char* what) {
    const RowPanel& panel = panels[number];
    const RowsFormat format = formatOf(panel);
    return format.viewAt<T>(conveyor_.bring(buffers, number, [&](std::byte* to) {
      const auto [first, count] = panel.entries;
      const std::array<std::uint64_t, 2> oneRow{0, count};
      const SparseView rows{
          matrix.columns, panel.rows.count == 1 ? oneRow : sliceOf(matrix, panel.rows).offsets,
          matrix.indices.subspan(first, count), matrix.values.subspan(first, count)};
      format.send<T>(conveyor_.link(), to, rows, what);
    }));
  }

  void multiply(std::size_t left, std::size_t right, std::uint64_t key, Batch batch,
                std::span<double> out) {
    const bool oneOperand = plan_.x.count == 0;
    MaskedArguments<T> arguments{};
    arguments.y = bring(yBuffers_, y_, yPanels_, right, "Y");
    arguments.x = oneOperand ? arguments.y : bring(xBuffers_, x_, xPanels_, left, "X");
    arguments.pairs = reinterpret_cast<RowPair*>(conveyor_.bring(pairs_, key, [&](std::byte* to) {
      conveyor_.link().send(reinterpret_cast<RowPair*>(to), std::span<const RowPair>(batch.pairs),
                            "row plan");
    }));
    arguments.pairCount = batch.pairs.size();
    arguments.sums = reinterpret_cast<T*>(conveyor_.vacate(sums_));
    batch.work.operandBytes =
        formatOf(yPanels_[right]).bytes + (oneOperand ? 0 : formatOf(xPanels_[left]).bytes);
    launchMasked(conveyor_.streams().main, batch.work, arguments);

    const auto entries = std::make_shared<Buffer<std::uint64_t>>(std::move(batch.maskEntries));
    conveyor_.deliver(sums_, [this, entries, out](const std::byte* from) {
      conveyor_.link().fetch(reinterpret_cast<const T*>(from), entries->size(), "result",
                             [entries, out](std::uint64_t begin, std::uint64_t end, const T* sums) {
                               for (std::uint64_t k = begin; k < end; ++k) {
                                 out[(*entries)[k]] += *sums++;
                               }
                             });
    });
  }

  const MaskedPlan& plan_;
  SparseView x_;
  SparseView y_;
  Trace* trace_;
  std::vector<RowPanel> xPanels_;
  std::vector<RowPanel> yPanels_;
  Buffers xBuffers_;
  Buffers yBuffers_;
  Buffers pairs_;
  Buffers sums_;
  Conveyor conveyor_;
};

}  // namespace

MemoryPlan estimateMasked(const ProductContext& context, const ProductSizes& sizes,
                          std::uint64_t maskEntries) {
  return MaskedPlan(context, sizes, maskEntries, false).summary;
}

MemoryPlan multiplyMasked(const ProductContext& context, const SparseView& mask,
                          const SparseView& x, const SparseView& y, std::span<double> out,
                          const Job& job, std::unique_lock<std::mutex> planning) {
  const bool oneOperand = x.offsets.data() == y.offsets.data() && x.rows() == y.rows() &&
                          x.indices.data() == y.indices.data() &&
                          x.values.data() == y.values.data();
  const MaskedPlan plan(context,
                        {Kernel::Spgemm, x.rows(), x.columns, y.rows(), x.entries(), y.entries()},
                        mask.entries(), oneOperand);
  const auto run = [&](auto&& product) {
    planning.unlock();
    product.run(mask, out, job);
  };
  if (context.valueBytes == sizeof(float)) {
    run(MaskedProduct<float>(context, plan, x, y, job.trace));
  } else {
    run(MaskedProduct<double>(context, plan, x, y, job.trace));
  }
  return plan.summary;
}

}  // namespace fibra::gpu

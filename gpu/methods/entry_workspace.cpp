#include <bit>
#include <cmath>

#include "fibra/gpu/methods/sorted_tensor.hpp"
#include "fibra/gpu/methods/workspaces.hpp"

namespace fibra::gpu {
namespace {

/// The inner iterations of CP-APR that are queued before the host looks at their violations.
constexpr std::size_t kMostQueuedIterations = 16;
static_assert(kMostQueuedIterations <= kLeastSums);

template <class T>
class Entries final : public EntryWorkspace {
 public:
  Entries(SortedPlan plan, EntryUse use, double valueScale, const Device& device, Trace* trace)
      : plan_(std::move(plan)),
        use_(use),
        valueScale_(valueScale),
        factors_({plan_.shape, plan_.columns, plan_.spareBytes(),
                  [this](std::size_t mode) {
                    modes_[mode].hasLastPhi = false;
                    modes_[mode].needsWideSums = false;
                  }},
                 device, trace),
        tensor_(plan_, factors_, trace),
        work_(Place::Device, plan_.workBytes, use == EntryUse::Poisson ? "Phi" : "equations",
              trace) {
    for (const std::uint64_t bytes : plan_.markBytes) {
      modes_.push_back({Memory(Place::Device, bytes, "marks", trace)});
    }
  }

  void load(const SparseTensor& tensor, const Job& job) {
    if (use_ != EntryUse::RowSolves) return tensor_.load(tensor, valueScale_, job);
    stream().zero(work_.data(), work_.bytes(), "Clear equations");
    tensor_.load(tensor, valueScale_, job,
                 [&](std::size_t n, std::span<const std::uint64_t> starts) {
                   std::vector<unsigned> used(divideUp(tensor.length(n), kWarpSize));
                   for (Index row = 0; row < tensor.length(n); ++row) {
                     if (starts[row] == starts[row + 1]) {
                       ++modes_[n].unusedRows;
                     } else {
                       used[row / kWarpSize] |= 1U << row % kWarpSize;
                     }
                   }
                   factors_.link().send(modes_[n].marks.template data<unsigned>(),
                                        std::span<const unsigned>(used), "marks");
                 });
  }

  MemoryPlan plan() const override { return plan_.summary; }
  void setRank(std::size_t rank) override { factors_.setRank(rank); }
  void setFactor(std::size_t mode, Matrix factor) override { factors_.set(mode, factor.view()); }
  DeviceFactors* deviceFactors() override { return &factors_; }
  std::unique_ptr<Lookahead> lookahead() override {
    return factors_.lookahead([](std::size_t /*mode*/) {});
  }
  Matrix factor(std::size_t mode) override { return factors_.take(mode, nullptr); }
  Matrix gram(std::size_t mode) override { return factors_.gram(mode); }
  void scaleColumns(std::size_t mode, std::span<const double> scales) override {
    factors_.scaleColumns(mode, scales);
  }

  EntrySums entrySums(std::span<const double> weights, double floor) override {
    constexpr std::size_t kTotals = 3;
    const std::size_t stride = factors_[0].columns.stride();
    writePadded(weights, reinterpret_cast<T*>(factors_.hostSums()), stride);
    stream().upload(factors_.sums(), factors_.hostSums(), stride * sizeof(T), "Upload weights");
    double* const totals = factors_.sums() + stride;
    stream().zero(totals, kTotals * sizeof(double), "Clear sums");
    tensor_.forEachPiece(tensor_.lastMode(), [&](const PieceInUse<T>& piece) {
      Kernels::entrySums(stream(), piece.view, piece.freshShare,
                         reinterpret_cast<const T*>(factors_.sums()), floor,
                         use_ == EntryUse::Poisson, totals);
    });
    const std::span sums = fetch(totals, kTotals);
    return {sums[0], sums[1], sums[2]};
  }

  PoissonUpdate updatePoisson(std::size_t mode, const PoissonStep& step) override {
    require(EntryUse::Poisson);
    const FactorView<T> factor = factors_[mode];
    if (modes_[mode].hasLastPhi) {
      Kernels::lift(stream(), factor, marksOf(mode), step.stuckBelow, step.lift);
    }
    factors_.scaleColumns(mode, step.weights);
    stream().zero(work_.data(), factor.elements() * sizeof(T), "Poisson: clear Phi");

    // An iteration that turns out to be needless must not have streamed the tensor.
    const std::size_t batch = plan_.slots < plan_.pieces ? 1 : kMostQueuedIterations;
    PoissonUpdate update;
    // B changes in one launch, so it is whole wherever a stop falls.
    unlessStopped(step.stop, [&] {
      while (update.updates < step.innerIterations &&
             iterate(mode, step, std::min(batch, step.innerIterations - update.updates), update)) {
      }
    });

    stream().zero(factors_.sums(), factor.columns.stride() * sizeof(double), "Clear sums");
    Kernels::addColumnSums(stream(), factor, false, factors_.sums());
    const std::span sums = fetch(factors_.sums(), factor.columns.rank);
    update.weights.assign(sums.begin(), sums.end());
    std::vector<double> scales = update.weights;
    for (double& scale : scales) scale = std::isfinite(1 / scale) ? 1 / scale : 1;
    factors_.scaleColumns(mode, scales);
    return update;
  }

  void solveRows(std::size_t mode, const RowSolve& solve) override {
    require(EntryUse::RowSolves);
    SolveArguments<T> arguments{};
    arguments.factor = factors_[mode].values;
    arguments.pending = work_.data<double>();
    arguments.ridge = solve.ridge;
    arguments.jitter = solve.jitter;
    arguments.sweeps = solve.nonNegativeSweeps;
    Kernels::clearUnusedRows(stream(), factors_[mode], modes_[mode].marks.template data<unsigned>(),
                             modes_[mode].unusedRows);
    const auto pass = [&](bool narrow) {
      arguments.unsafe = narrow ? reinterpret_cast<std::uint32_t*>(factors_.sums()) : nullptr;
      if (narrow) stream().zero(factors_.sums(), sizeof(double), "Clear sums");
      tensor_.forEachPiece(mode, [&](const PieceInUse<T>& piece) {
        arguments.piece = piece.view;
        for (const PartRun& run : {piece.piece.runs.front(), piece.piece.ends}) {
          Kernels::solveRows(stream(), arguments, piece.partsOf(run), piece.freshShare);
        }
      });
    };
    bool& wide = modes_[mode].needsWideSums;
    const bool whole = unlessStopped(solve.stop, [&] {
      if (sizeof(T) == sizeof(float) && !wide) {
        pass(true);
        wide = std::bit_cast<std::uint64_t>(fetch(factors_.sums(), 1)[0]) != 0;
        if (!wide) return;
      }
      pass(false);
    });
    // A long row may have been left half summed.
    if (!whole) stream().zero(work_.data(), work_.bytes(), "Clear equations");
    synchronize();
  }

 private:
  using Kernels = MethodKernels<T>;

  struct Mode {
    Memory marks;
    bool hasLastPhi = false;
    bool needsWideSums =
        false;  ///< In this start, FP32 has not been safe for one of its long rows.
    std::uint64_t unusedRows = 0;
  };

  Stream& stream() { return factors_.stream(); }
  std::uint8_t* marksOf(std::size_t mode) {
    return modes_[mode].marks.template data<std::uint8_t>();
  }

  void require(EntryUse use) const {
    if (use != use_) throw Error("The tensor was prepared for another method.");
  }
  /// Returns whether all of the work was queued.
  template <class Queue>
  bool unlessStopped(const std::stop_token& stop, Queue queue) {
    try {
      const Stream::Heeding heeding(stream(), stop);
      queue();
      return true;
    } catch (const Stopped&) {
      synchronize();
      return false;
    }
  }
  void synchronize() {
    stream().synchronize();
    tensor_.synchronize();
  }
  void download(const double* from, std::size_t count) {
    stream().download(factors_.hostSums(), from, count * sizeof(double), "Download sums");
  }
  std::span<const double> fetch(const double* from, std::size_t count) {
    download(from, count);
    synchronize();
    return {factors_.hostSums(), count};
  }

  /// Queues so many inner iterations, each gated by the violation before it. One that is skipped
  /// leaves its violation at 0, which skips the next. Returns whether all of them changed B.
  bool iterate(std::size_t mode, const PoissonStep& step, std::size_t count,
               PoissonUpdate& update) {
    T* const phi = work_.data<T>();
    double* const violations = factors_.sums();
    stream().zero(violations, count * sizeof(double), "Clear sums");
    std::vector<std::size_t> gatedFrom;
    Gate gate{nullptr, step.tolerance};
    for (std::size_t k = 0; k < count; ++k) {
      tensor_.forEachPiece(mode, [&](const PieceInUse<T>& piece) {
        Kernels::addPhi(stream(), piece.view, piece.freshShare, gate, step.floor, phi);
      });
      Kernels::violation(stream(), factors_[mode], phi, gate, valueScale_, marksOf(mode),
                         violations + k);
      gate.violation = violations + k;
      gatedFrom.push_back(stream().pendingEvents());
      Kernels::applyPhi(stream(), factors_[mode], phi, gate);
    }
    modes_[mode].hasLastPhi = true;
    const std::size_t gatedTo = stream().pendingEvents();
    download(violations, count);
    stream().record(downloaded_);
    downloaded_.synchronize();

    std::size_t changed = 0;
    for (; changed < count; ++changed) {
      update.violation = factors_.hostSums()[changed];
      if (update.violation < step.tolerance) break;
    }
    if (changed < count) stream().markSkipped(gatedFrom[changed], gatedTo);
    synchronize();
    update.updates += changed;
    return changed == count;
  }

  SortedPlan plan_;
  EntryUse use_;
  double valueScale_;
  Factors<T> factors_;
  SortedTensor<T> tensor_;
  Memory work_;
  std::vector<Mode> modes_;
  Event downloaded_;
};

}  // namespace

std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const SparseTensor& tensor, SortedPlan plan,
                                                   EntryUse use, double valueScale,
                                                   const Device& device, const Job& job,
                                                   std::unique_lock<std::mutex> planning) {
  const auto make = [&]<class T>(T /*precision*/) -> std::unique_ptr<EntryWorkspace> {
    auto workspace =
        std::make_unique<Entries<T>>(std::move(plan), use, valueScale, device, job.trace);
    planning.unlock();
    workspace->load(tensor, job);
    return workspace;
  };
  return plan.valueBytes == sizeof(float) ? make(0.0F) : make(0.0);
}

}  // namespace fibra::gpu

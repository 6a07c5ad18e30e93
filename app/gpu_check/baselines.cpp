#include "fibra/gpu_check/baselines.hpp"

#include <algorithm>

#include "fibra/gpu/blco/encode.hpp"
#include "fibra/gpu/cp/workspace.hpp"
#include "fibra/gpu_check/baseline_kernels.hpp"

namespace fibra::gpu {
namespace {

/// The published design is hierarchical up to this length.
constexpr Index kShortMode = 100;
constexpr Index kCacheLines = 16;

Memory uploaded(std::span<const std::byte> bytes, Stream& stream) {
  Memory memory(Place::Device, bytes.size(), "baseline's tensor", nullptr);
  stream.upload(memory.data(), bytes.data(), bytes.size(), "Upload tensor");
  stream.synchronize();
  return memory;
}

class CoordinateTensor final : public DeviceTensor<double> {
 public:
  void load(const SparseTensor& tensor, double valueScale, const Job& /*job*/, Link& /*link*/,
            Stream& stream) override {
    std::vector<Index> indices;
    for (std::size_t mode = 0; mode < tensor.order(); ++mode) {
      indices.insert(indices.end(), tensor.indices(mode).begin(), tensor.indices(mode).end());
    }
    std::vector<double> values(tensor.values().begin(), tensor.values().end());
    for (double& value : values) value *= valueScale;
    memory_.push_back(uploaded(std::as_bytes(std::span(indices)), stream));
    memory_.push_back(uploaded(std::as_bytes(std::span(values)), stream));
    view_ = {memory_[0].data<Index>(), memory_[1].data<double>(), values.size()};
  }

  void addMttkrp(MttkrpArguments<double> arguments, Stream& stream) override {
    launchPlainAtomic(stream, arguments, view_);
  }

 private:
  std::vector<Memory> memory_;
  CoordinateView view_{};
};

class PublishedTensor final : public DeviceTensor<double> {
 public:
  void load(const SparseTensor& tensor, double valueScale, const Job& job, Link& /*link*/,
            Stream& stream) override {
    encodeBlco<double>(tensor, BlcoLayout(tensor.shape()), valueScale,
                       GpuOptions().mostPieceEntries, job, [&](const Piece& piece) {
                         memory_.push_back(uploaded(piece.bytes, stream));
                         views_.push_back(piece.format.viewAt<double>(memory_.back().data()));
                       });
  }

  void addMttkrp(MttkrpArguments<double> arguments, Stream& stream) override {
    for (const PieceView<double>& view : views_) {
      arguments.piece = view;
      launchPublishedBlco(stream, arguments);
    }
  }

 private:
  std::vector<Memory> memory_;
  std::vector<PieceView<double>> views_;
};

class BaselineBackend final : public Backend {
 public:
  explicit BaselineBackend(Baseline baseline) : baseline_(baseline), device_(openDevice()) {}

  DeviceKind kind() const override { return DeviceKind::Gpu; }
  std::string description() const override { return device_.name; }
  MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                    const CpSetup& setup) const override {
    return plan(shape, entries, setup).summary;
  }

  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    std::unique_ptr<DeviceTensor<double>> stored = std::make_unique<CoordinateTensor>();
    if (baseline_ == Baseline::PublishedBlco) stored = std::make_unique<PublishedTensor>();
    auto workspace = std::make_unique<Workspace<double>>(
        plan(tensor->shape(), tensor->entryCount(), setup), std::move(stored), device_, job.trace);
    workspace->load(*tensor, setup.valueScale, job);
    return workspace;
  }

 private:
  Plan plan(const Shape& shape, std::uint64_t entries, const CpSetup& setup) const {
    if (setup.precision != Precision::Float64) throw Error("The baselines compute in FP64 only.");
    Plan plan = makePlan(shape, entries, setup, {.resolution = ConflictResolution::Register},
                         device_, FreeMemory::now());
    if (plan.summary.streamed) throw DoesNotFit("The baselines cannot stream a tensor.");
    for (std::size_t n = 0; n < shape.size() && baseline_ == Baseline::PublishedBlco; ++n) {
      if (shape[n] > kShortMode) continue;
      plan.modes[n] = {.cachedRows = std::min(shape[n], kCacheLines), .copies = kMaxPrivateCopies};
      plan.resultBytes = std::max<std::uint64_t>(
          plan.resultBytes, sizeof(double) * kMaxPrivateCopies * shape[n] * plan.columns.stride());
    }
    return plan;
  }

  Baseline baseline_;
  Device device_;
};

}  // namespace

BackendPtr openBaseline(Baseline baseline) {
  return std::make_shared<const BaselineBackend>(baseline);
}

}  // namespace fibra::gpu

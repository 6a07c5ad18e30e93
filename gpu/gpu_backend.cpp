#include "fibra/gpu/gpu_backend.hpp"

#include "fibra/base/format.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu/cp/blco_tensor.hpp"
#include "fibra/gpu/cp/workspace.hpp"
#include "fibra/gpu/lists/list_tensor.hpp"
#include "fibra/gpu/methods/workspaces.hpp"
#include "fibra/gpu/products/products.hpp"

namespace fibra::gpu {
namespace {

static_assert(kMaxModes == kMaxCpOrder);

Device openWith(const GpuOptions& options) {
  Device device = openDevice();
  device.launchCost = options.launchCost.value_or(device.launchCost);
  device.leastNarrowRows = options.leastNarrowRows.value_or(device.leastNarrowRows);
  return device;
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const GpuOptions& options)
      : options_(options),
        device_(openWith(options)),
        multiplier_(makeMultiplier(device_, options)) {}

  DeviceKind kind() const override { return DeviceKind::Gpu; }
  std::string description() const override {
    return device_.name + ", " + formatBytes(device_.memoryBytes);
  }
  std::string identity() const override { return device_.identity; }
  std::uint64_t memoryBytes() const override { return device_.memoryBytes; }

  MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                    const CpSetup& setup) const override {
    return makePlan(shape, entries, setup, options_, device_, FreeMemory::now()).summary;
  }

  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    if (setup.precision == Precision::Float32) return prepare<float>(*tensor, setup, job);
    return prepare<double>(*tensor, setup, job);
  }

  MemoryPlan planEntries(const Shape& shape, std::uint64_t entries, EntryUse use,
                         const CpSetup& setup) const override {
    return makeEntryPlan(sizesOf(shape, entries), use, setup).summary;
  }

  std::unique_ptr<EntryWorkspace> prepareEntries(const TensorPtr& tensor, EntryUse use,
                                                 const CpSetup& setup,
                                                 const Job& job) const override {
    std::unique_lock lock = beginPlanning(setup.memoryLimit);
    SortedPlan plan = makeEntryPlan(sizesOf(tensor->shape(), tensor->entryCount()), use, setup);
    return makeEntryWorkspace(*tensor, std::move(plan), use, setup.valueScale, device_, job,
                              std::move(lock));
  }

  MemoryPlan planTucker(const Shape& shape, std::uint64_t entries,
                        const TuckerSetup& setup) const override {
    return makeTuckerPlan(sizesOf(shape, entries), setup).summary;
  }

  std::unique_ptr<TuckerWorkspace> prepareTucker(const TensorPtr& tensor, const TuckerSetup& setup,
                                                 const Job& job) const override {
    std::unique_lock lock = beginPlanning(setup.memoryLimit);
    SortedPlan plan = makeTuckerPlan(sizesOf(tensor->shape(), tensor->entryCount()), setup);
    return makeTuckerWorkspace(*tensor, std::move(plan), setup.valueScale, device_, job,
                               std::move(lock));
  }

  MemoryPlan mttkrp(const TensorPtr& tensor, std::size_t mode, std::span<const DenseView> factors,
                    std::span<double> result, const ProductSetup& setup,
                    const Job& job) const override {
    if (result.empty()) return {};
    const CpSetup once{factors[mode].columns, setup.precision, 1, limitOf(setup)};
    const auto run = [&](const auto& workspace) {
      workspace->multiply(mode, factors, result, job);
      return workspace->plan();
    };
    return setup.precision == Precision::Float32
               ? run(prepare<float>(*tensor, once, job, mode, mirrorsOf(setup)))
               : run(prepare<double>(*tensor, once, job, mode, mirrorsOf(setup)));
  }

  const Multiplier* multiplier() const override { return multiplier_.get(); }

  std::vector<BackendVariant> variants(Kernel kernel) const override {
    const auto with = [&]<class Option>(Option GpuOptions::* option, Option value) {
      GpuOptions options = options_;
      options.*option = value;
      return openGpuBackend(options);
    };
    switch (kernel) {
      case Kernel::Mttkrp:
        return {{"register", with(&GpuOptions::resolution, ConflictResolution::Register)},
                {"hierarchical", with(&GpuOptions::resolution, ConflictResolution::Hierarchical)},
                {"sorted copies", with(&GpuOptions::layout, GpuLayout::Sorted)},
                {"split", with(&GpuOptions::layout, GpuLayout::Split)},
                {"array", with(&GpuOptions::layout, GpuLayout::Dense)}};
      case Kernel::Spmm:
      case Kernel::Sddmm:
        return {{"plain rows", with(&GpuOptions::plainRows, true)}};
      case Kernel::Tsm2:
      case Kernel::Tsm2L:
      case Kernel::Gram:
        return {{"tiled", with(&GpuOptions::tiledDense, true)}};
      default:
        return {};
    }
  }

  std::optional<Ceilings> measureCeilings() const override {
    try {
      return gpu::measureCeilings(device_);
    } catch (const DoesNotFit&) {
      return std::nullopt;
    }
  }

 private:
  PlanSizes sizesOf(const Shape& shape, std::uint64_t entries) const {
    return {shape, entries, options_, device_, FreeMemory::now()};
  }

  template <class T>
  std::unique_ptr<Workspace<T>> prepare(const SparseTensor& tensor, const CpSetup& setup,
                                        const Job& job, std::optional<unsigned> onlyMode = {},
                                        Mirrors* mirrors = nullptr) const {
    std::unique_lock lock = beginPlanning(setup.memoryLimit);
    const Plan plan = makePlan(tensor.shape(), tensor.entryCount(), setup, options_, device_,
                               FreeMemory::now(), onlyMode);
    auto stored = plan.lists ? makeListTensor<T>(plan, job.trace)
                             : makeBlcoTensor<T>(plan, device_, job.trace);
    auto workspace =
        std::make_unique<Workspace<T>>(plan, std::move(stored), device_, job.trace, mirrors);
    lock.unlock();
    workspace->load(tensor, setup.valueScale, job);
    return workspace;
  }

  GpuOptions options_;
  Device device_;
  std::unique_ptr<Multiplier> multiplier_;
};

}  // namespace
}  // namespace fibra::gpu

fibra::BackendPtr fibra::openGpuBackend(const GpuOptions& options) {
  return std::make_shared<const gpu::GpuBackend>(options);
}

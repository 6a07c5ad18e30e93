#include "fibra/cpu/cpu_backend.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/cpu/ceilings.hpp"
#include "fibra/cpu/cp/kernels.hpp"
#include "fibra/cpu/cp/workspace.hpp"
#include "fibra/cpu/products/products.hpp"

namespace fibra {
namespace {

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(CpuLayout layout, cpu::Method method = cpu::Method::Automatic)
      : layout_(layout), multiplier_(cpu::makeMultiplier(method)) {}

  DeviceKind kind() const override { return DeviceKind::Cpu; }

  std::string description() const override {
    return "CPU, " + formatCount(availableThreads(), "thread", "threads") + ", " +
           cpu::instructionSet();
  }

  // Whether a split pays depends on the entries, so the estimate is that of the sorted copies.
  MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                    const CpSetup& setup) const override {
    return cpu::chooseLayout(shape, entries, {}, setup, layout_).plan;
  }

  std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                         const Job& job) const override {
    const StopScope stoppable(job.stop);
    const cpu::LayoutChoice choice = layoutFor(*tensor, setup);
    return cpu::makeWorkspace(std::move(tensor), setup, choice, job);
  }

  std::vector<LayoutEstimate> layouts(const SparseTensor& tensor,
                                      const CpSetup& setup) const override {
    return layoutFor(tensor, setup).estimates;
  }

  MemoryPlan planEntries(const Shape& shape, std::uint64_t entries, EntryUse use,
                         const CpSetup& setup) const override {
    return cpu::planEntries(shape, entries, use, setup, layout_).plan;
  }

  std::unique_ptr<EntryWorkspace> prepareEntries(const TensorPtr& tensor, EntryUse use,
                                                 const CpSetup& setup,
                                                 const Job& job) const override {
    const StopScope stoppable(job.stop);
    return cpu::makeEntryWorkspace(tensor, use, setup, layout_, job);
  }

  MemoryPlan planTucker(const Shape& shape, std::uint64_t entries,
                        const TuckerSetup& setup) const override {
    return cpu::planTucker(shape, entries, setup).plan;
  }

  std::unique_ptr<TuckerWorkspace> prepareTucker(const TensorPtr& tensor, const TuckerSetup& setup,
                                                 const Job& job) const override {
    const StopScope stoppable(job.stop);
    return cpu::makeTuckerWorkspace(tensor, setup, job);
  }

  MemoryPlan mttkrp(const TensorPtr& tensor, std::size_t mode, std::span<const DenseView> factors,
                    std::span<double> result, const ProductSetup& setup,
                    const Job& job) const override {
    const StopScope stoppable(job.stop);
    return cpu::mttkrp(*tensor, mode, factors, result, setup, job);
  }

  const Multiplier* multiplier() const override { return multiplier_.get(); }

  std::vector<BackendVariant> variants(Kernel kernel) const override {
    using enum cpu::Method;
    const auto held = [](const char* name, cpu::Method method) {
      return BackendVariant{name, std::make_shared<const CpuBackend>(CpuLayout::Automatic, method)};
    };
    switch (kernel) {
      case Kernel::Mttkrp:
        return {{"split", makeCpuBackend(CpuLayout::Split)},
                {"sorted copies", makeCpuBackend(CpuLayout::Sorted)},
                {"array", makeCpuBackend(CpuLayout::Dense)},
                {"no copy", makeCpuBackend(CpuLayout::Lean)}};
      case Kernel::Spmm:
      case Kernel::Sddmm:
        return {held("prefetching", Prefetching), held("no prefetching", NoPrefetching)};
      case Kernel::Spgemm:
        return {held("dense rows", Bitmap), held("sorted terms", Sorting)};
      case Kernel::Dense:
        return {held("register tiles", Tiles)};
      default:
        return {held("packed blocks", Blocks)};
    }
  }

  std::optional<Ceilings> measureCeilings() const override { return cpu::measureCeilings(); }

 private:
  cpu::LayoutChoice layoutFor(const SparseTensor& tensor, const CpSetup& setup) const {
    const auto choose = [&](std::span<const cpu::Split> splits) {
      return cpu::chooseLayout(tensor.shape(), tensor.entryCount(), splits, setup, layout_);
    };
    // Finding the splits takes the indices, which an array need never have.
    cpu::LayoutChoice choice = choose({});
    if (choice.layout != CpuLayout::Dense || layout_ == CpuLayout::Split)
      choice = choose(cpu::possibleSplits(tensor));
    return choice;
  }

  CpuLayout layout_;
  std::unique_ptr<Multiplier> multiplier_;
};

}  // namespace

BackendPtr makeCpuBackend(CpuLayout layout) { return std::make_shared<const CpuBackend>(layout); }

}  // namespace fibra

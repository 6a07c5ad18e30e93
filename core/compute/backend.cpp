#include "fibra/compute/backend.hpp"

#include <algorithm>

#include "fibra/base/error_text.hpp"
#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/no_kernels.hpp"
#include "fibra/compute/tucker_workspace.hpp"

namespace fibra {
namespace {

[[noreturn]] void lacks(const std::string& method) {
  throw NoKernels("This device has no kernels for " + method + ".");
}

}  // namespace

FactorUpdate CpWorkspace::updateNonNegative(std::size_t /*mode*/, const NonNegativeStep& /*step*/) {
  lacks("non-negative CP");
}

void CpWorkspace::setRank(std::size_t /*rank*/) { lacks("a sweep of ranks"); }

std::vector<LayoutEstimate> Backend::layouts(const SparseTensor& tensor,
                                             const CpSetup& setup) const {
  std::vector<LayoutEstimate> all;
  const auto add = [&](const Backend& backend) {
    const MemoryPlan plan = backend.planCp(tensor.shape(), tensor.entryCount(), setup);
    if (std::ranges::count(all, plan.layout, &LayoutEstimate::layout) == 0)
      all.push_back({plan.layout, plan.bytes, {}, all.empty()});
  };
  add(*this);
  for (const BackendVariant& variant : variants(Kernel::Mttkrp))
    failureOf([&] { add(*variant.backend); });
  return all;
}

MemoryPlan Backend::planEntries(const Shape& /*shape*/, std::uint64_t /*entries*/, EntryUse use,
                                const CpSetup& /*setup*/) const {
  lacks(use == EntryUse::Poisson ? "Poisson CP" : "CP with unknown cells");
}

std::unique_ptr<EntryWorkspace> Backend::prepareEntries(const TensorPtr& /*tensor*/, EntryUse use,
                                                        const CpSetup& /*setup*/,
                                                        const Job& /*job*/) const {
  lacks(use == EntryUse::Poisson ? "Poisson CP" : "CP with unknown cells");
}

MemoryPlan Backend::planTucker(const Shape& /*shape*/, std::uint64_t /*entries*/,
                               const TuckerSetup& /*setup*/) const {
  lacks("Tucker");
}

std::unique_ptr<TuckerWorkspace> Backend::prepareTucker(const TensorPtr& /*tensor*/,
                                                        const TuckerSetup& /*setup*/,
                                                        const Job& /*job*/) const {
  lacks("Tucker");
}

MemoryPlan Backend::mttkrp(const TensorPtr& tensor, std::size_t mode,
                           std::span<const DenseView> factors, std::span<double> result,
                           const ProductSetup& setup, const Job& job) const {
  const std::size_t rank = factors[mode].columns;
  if (result.empty()) return {};
  const auto workspace = prepareCp(tensor, {rank, setup.precision, 1, setup.memoryLimit}, job);
  for (std::size_t n = 0; n < factors.size(); ++n) {
    job.throwIfStopped();
    Matrix factor(tensor->length(n), rank);
    if (n != mode) std::copy_n(factors[n].values, factor.values().size(), factor.values().begin());
    workspace->setFactor(n, factor);
  }
  std::ranges::copy(workspace->mttkrp(mode).values(), result.begin());
  return workspace->plan();
}

}  // namespace fibra

#pragma once

#include <memory>

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/tucker_workspace.hpp"
#include "fibra/cpu/cp/layout_choice.hpp"

namespace fibra::cpu {

std::unique_ptr<CpWorkspace> makeWorkspace(TensorPtr tensor, const CpSetup& setup,
                                           const LayoutChoice& choice, const Job& job);

LayoutChoice planEntries(const Shape& shape, std::uint64_t entries, EntryUse use,
                         const CpSetup& setup, CpuLayout wanted);
std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const TensorPtr& tensor, EntryUse use,
                                                   const CpSetup& setup, CpuLayout wanted,
                                                   const Job& job);
/// For row solves in the dense layout.
std::unique_ptr<EntryWorkspace> makeHoledWorkspace(const TensorPtr& tensor, const CpSetup& setup,
                                                   const LayoutChoice& choice, const Job& job);

LayoutChoice planTucker(const Shape& shape, std::uint64_t entries, const TuckerSetup& setup);
std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const TensorPtr& tensor,
                                                     const TuckerSetup& setup, const Job& job);

}  // namespace fibra::cpu

#pragma once

#include <mutex>

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/gpu/methods/sorted_plan.hpp"

/// The workspaces on sorted copies. Each releases `planning` once it has taken its memory.
namespace fibra::gpu {

std::unique_ptr<EntryWorkspace> makeEntryWorkspace(const SparseTensor& tensor, SortedPlan plan,
                                                   EntryUse use, double valueScale,
                                                   const Device& device, const Job& job,
                                                   std::unique_lock<std::mutex> planning);

std::unique_ptr<TuckerWorkspace> makeTuckerWorkspace(const SparseTensor& tensor, SortedPlan plan,
                                                     double valueScale, const Device& device,
                                                     const Job& job,
                                                     std::unique_lock<std::mutex> planning);

}  // namespace fibra::gpu

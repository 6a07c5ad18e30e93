#pragma once

#include "fibra/compute/entry_workspace.hpp"
#include "fibra/compute/tucker_workspace.hpp"

/// `compareBackends` for the kernels of the other methods. Each also lowers the rank where it can.
namespace fibra {

/// The tensor with each value's sign dropped.
TensorPtr magnitudesOf(const SparseTensor& tensor);

MemoryPlan compareNonNegative(const Backend& candidate, const Backend& trusted,
                              const TensorPtr& tensor, const CpSetup& setup);
/// On the magnitudes of the tensor's values.
MemoryPlan comparePoisson(const Backend& candidate, const Backend& trusted, const TensorPtr& tensor,
                          const CpSetup& setup);
MemoryPlan compareRowSolves(const Backend& candidate, const Backend& trusted,
                            const TensorPtr& tensor, const CpSetup& setup);
MemoryPlan compareTucker(const Backend& candidate, const Backend& trusted, const TensorPtr& tensor,
                         const TuckerSetup& setup);

}  // namespace fibra

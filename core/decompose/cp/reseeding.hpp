#pragma once

#include "fibra/decompose/cp/fitting.hpp"

namespace fibra {

/// Moves one of a stored model's least useful components to where it may do more: onto a heavy one,
/// which it splits, onto an entry that the model misses, or anywhere. `failures` counts the tries
/// that did not help since one did, and picks the component and the move.
void reseed(CpModel& stored, const SparseTensor& sample, double valueScale,
            const CpOptions& options, std::size_t failures, Random& random);

}  // namespace fibra

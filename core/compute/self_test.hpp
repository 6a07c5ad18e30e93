#pragma once

#include <span>

#include "fibra/compute/backend.hpp"

namespace fibra {

/// max |actual − expected| over max |expected|. Infinite if sizes differ or a value is not finite.
double relativeDifference(std::span<const double> actual, std::span<const double> expected);

/// Throws an `Error` that names the mode's result if that difference exceeds the tolerance.
void expectClose(const char* what, std::size_t mode, std::span<const double> actual,
                 std::span<const double> expected, double tolerance);

/// Runs every workspace call on both back ends, for every mode and from the same random factors.
/// Throws an `Error` that names the first result on which they disagree beyond rounding.
/// `setup.memoryLimit` binds the candidate only. Returns the candidate's plan.
MemoryPlan compareBackends(const Backend& candidate, const Backend& trusted,
                           const TensorPtr& tensor, const CpSetup& setup);

/// A fraction of a second of `compareBackends` and of each product, in both precisions, and of the
/// other methods in one, for a device's first use.
void selfTest(const Backend& candidate, const Backend& trusted);

}  // namespace fibra

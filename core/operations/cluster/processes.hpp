#pragma once

#include <filesystem>

#include "fibra/operations/operation.hpp"

/// Operations whose `processes` is set, which fibra-mpi computes.
namespace fibra {

/// Checks what can be checked before the processes start. They share `bytes` between them.
Placement placeOnProcesses(const Arguments& arguments, const Devices& devices, std::uint64_t bytes);

/// Runs the call's operation on `operands`, and from `start` if it is a fit. The result has its
/// facts, warnings and `cluster`, and its data is read when first needed. The processes' lanes go
/// to the trace of `job`.
Item runOnProcesses(const Call& call, std::span<const Operand> operands, CpPtr start,
                    const Context& context, const Job& job);

}  // namespace fibra

#pragma once

#include <filesystem>

#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/products/product_operation.hpp"

/// Operations whose `processes` is set, which fibra-mpi computes.
namespace fibra {

struct Launch {
  /// For a program that is one of the processes already: runs the job that lies in a folder.
  /// Unless it is set, mpirun starts them.
  std::function<void(const std::filesystem::path& folder, const Job& job)> run{};
  bool otherHosts = false;  ///< With `run`: not all are on this computer.
  bool keepsResult = true;  ///< Otherwise a product's item has its facts and modes, but no values.
};

/// `runProduct` and `runCp`, with a say in how the processes are started.
Item runProductBy(const Launch& launch, ProductKind kind, std::span<const Operand> operands,
                  const Arguments& arguments, const Devices& devices, const Job& job);
Item runCpBy(const Launch& launch, const Item& data, const Arguments& arguments,
             const Devices& devices, const Job& job);

/// Checks what can be checked before the processes start. They share `bytes` between them.
Placement placeOnProcesses(const Arguments& arguments, const Devices& devices, std::uint64_t bytes);

/// Runs "multiply" or "cp". The result has its facts, warnings and `cluster`, and its data is read
/// when first needed. The processes' lanes go to the job's trace.
Item runOnProcesses(const Launch& launch, const std::string& operation,
                    std::span<const Operand> operands, CpPtr start, Arguments arguments,
                    const Devices& devices, const Job& job, const FitObserver& onIteration = {});

}  // namespace fibra

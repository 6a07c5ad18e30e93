#pragma once

#include <filesystem>

#include "fibra/distributed/team.hpp"
#include "fibra/operations/cp_operation.hpp"

namespace fibra::mpi {

/// This process's part of the job in the folder. All call it, and the first writes the result.
void runJob(const distributed::Team& team, const std::filesystem::path& folder,
            const Devices& devices, const Job& job, const FitObserver& onIteration = {});

}  // namespace fibra::mpi

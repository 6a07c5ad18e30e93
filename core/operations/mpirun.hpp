#pragma once

#include <filesystem>

#include "fibra/operations/cp_operation.hpp"

namespace fibra {

/// Throws unless the file lists hosts. Returns whether any is another computer than "localhost".
bool namesOtherHosts(const std::filesystem::path& hostFile);

/// Runs `program` on the job in `folder` under mpirun, and returns when its result is there. A stop
/// ends all processes at once, unless a fit has a model to keep.
void runUnderMpirun(const std::string& program, const std::filesystem::path& folder,
                    const Arguments& arguments, const Job& job, const FitObserver& onIteration);

}  // namespace fibra

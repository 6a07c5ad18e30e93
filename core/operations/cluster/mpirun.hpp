#pragma once

#include <filesystem>

#include "fibra/operations/operation.hpp"

namespace fibra {

std::string missingMpirunText(const std::string& mpirun, std::error_code cause);

/// Throws unless the file lists hosts. Returns whether any is another computer than "localhost".
bool namesOtherHosts(const std::filesystem::path& hostFile);

/// Runs `program` on the job in `folder` under mpirun, and returns when its result is there. A stop
/// ends all processes at once, unless a fit has a model to keep. On one computer, throws
/// `NeedsChoice` if the system cannot keep mpirun from the network.
void runUnderMpirun(const std::string& program, const std::filesystem::path& folder,
                    const Arguments& arguments, const Job& job, const FitObserver& onIteration);

}  // namespace fibra

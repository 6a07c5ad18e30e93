#pragma once

#include <string>
#include <utility>
#include <vector>

#include "fibra/operations/operation.hpp"

/// What a bug report needs to know of this copy of Fibra and of the computer.
namespace fibra {

using ReportRows = std::vector<std::pair<std::string, std::string>>;

/// Of Fibra and the engine's libraries.
ReportRows versionRows();
/// The processor, the memory and the GPU, which this may be the first to open.
ReportRows deviceRows(const Devices& devices);

Operation doctorOperation();

}  // namespace fibra

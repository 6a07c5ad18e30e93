#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

Operation benchOperation();

/// The kernel that suits an item unless one is named: "again" for a result that can be run again.
std::string usualKernelFor(const Item& item);

}  // namespace fibra

#pragma once

#include <span>

#include "fibra/base/profile.hpp"
#include "fibra/records/table.hpp"

namespace fibra {

/// A row for each kernel and copy of the profiles in turn, with its totals and rates.
Table kernelTable(std::span<const Profile> profiles);

/// "kernel", "copy" or "allocation"
const char* keyOf(EventKind kind);

}  // namespace fibra

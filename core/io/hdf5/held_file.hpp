#pragma once

#include <cstdint>

namespace fibra::io {

/// Makes a file access list read through a `platform::HeldFile`. On Windows HDF5's own driver would
/// keep an open project from being saved over. Call it under the lock. Negative if it failed.
int readAsHeldFile(std::int64_t accessList);

/// Whether a file that was opened so has been written to in place since. No read of it succeeds
/// then.
bool heldFileHasChanged(std::int64_t file);

}  // namespace fibra::io

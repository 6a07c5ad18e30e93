#pragma once

#include <cstdint>
#include <functional>

namespace fibra::io {

/// Runs `action` under the one lock of all HDF5 calls, with HDF5's own printing off. It may be
/// nested.
void underHdf5Lock(const std::function<void()>& action);

/// Whether the values of an open dataset lie in its own file, and not in external or virtual
/// storage. Links to other files are switched off altogether.
bool isSelfContained(std::int64_t dataset);

}  // namespace fibra::io

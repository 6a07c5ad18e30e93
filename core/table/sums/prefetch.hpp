#pragma once

#include <cstddef>

namespace fibra::table {

/// So many misses of the cache can be under way together.
inline constexpr std::size_t kFetchedTogether = 32;

inline void fetchAhead([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

}  // namespace fibra::table

#include "fibra/cpu/caches.hpp"

#include <hwy/contrib/thread_pool/topology.h>
#include <algorithm>

namespace fibra::cpu {

const Caches& caches() {
  static const Caches kSizes = []() -> Caches {
    const hwy::Cache* levels = hwy::DataCaches();
    if (levels == nullptr) return {};
    const auto share = [&](int level) { return std::uint64_t{levels[level].size_kib} << 10; };
    return {share(1), share(2),
            std::max(share(2) * levels[2].cores_sharing, share(3) * levels[3].cores_sharing)};
  }();
  return kSizes;
}

}  // namespace fibra::cpu

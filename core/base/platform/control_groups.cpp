#include "fibra/base/platform/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

namespace fibra::platform {
namespace {

namespace fs = std::filesystem;

struct Hierarchy {
  const char* mount;
  std::vector<const char*> limits;
  /// The keys of memory.stat for what cannot be given back, as the cache of files can.
  std::vector<std::string> held;
};

std::uint64_t roomIn(const fs::path& folder, const Hierarchy& hierarchy) {
  std::uint64_t least = UINT64_MAX;
  for (const char* name : hierarchy.limits) {
    if (std::uint64_t limit = 0; std::ifstream(folder / name) >> limit)
      least = std::min(least, limit);
  }
  if (least == UINT64_MAX) return least;
  std::ifstream statistics(folder / "memory.stat");
  std::string key;
  for (std::uint64_t bytes = 0; statistics >> key >> bytes;) {
    if (std::ranges::count(hierarchy.held, key) > 0) least -= std::min(least, bytes);
  }
  return least;
}

}  // namespace

std::uint64_t roomInControlGroups(const fs::path& root) {
  static const Hierarchy kVersion2{
      "sys/fs/cgroup", {"memory.max", "memory.high"}, {"anon", "shmem"}};
  static const Hierarchy kVersion1{
      "sys/fs/cgroup/memory", {"memory.limit_in_bytes"}, {"total_rss", "total_shmem"}};
  std::uint64_t room = UINT64_MAX;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",memory,") == std::string::npos)
      continue;
    const Hierarchy& hierarchy = controllers.empty() ? kVersion2 : kVersion1;
    fs::path folder = root / hierarchy.mount;
    for (const fs::path& part : fs::path(path)) {
      folder /= part.relative_path();
      room = std::min(room, roomIn(folder, hierarchy));
    }
  }
  return room;
}

}  // namespace fibra::platform

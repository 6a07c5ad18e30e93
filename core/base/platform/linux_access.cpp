#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <system_error>
#include <utility>

#include "fibra/base/platform/platform.hpp"

namespace fibra::platform {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPosixAcl = "system.posix_acl_access";
constexpr const char* kNfsAcl = "system.nfs4_acl";

/// The kernel's form of an ACL is this version, and then the entries in the order of their tags.
constexpr std::uint32_t kAclVersion = 2;
enum class Tag : std::uint16_t {
  Owner = 1,
  User = 2,
  OwnGroup = 4,
  Group = 8,
  Mask = 16,
  Other = 32
};
constexpr std::uint32_t kNoId = UINT32_MAX;

struct AclEntry {
  Tag tag;
  std::uint16_t rights;
  std::uint32_t id;
};

struct stat statusOf(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) throw std::system_error(errno, std::generic_category());
  return status;
}

/// Empty if the file has none.
std::string readAttribute(const fs::path& file, const char* name) {
  std::string bytes(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(file.c_str(), name, bytes.data(), bytes.size());
  bytes.resize(size > 0 ? size : 0);
  return bytes;
}

bool writeAttribute(const fs::path& file, const char* name, const std::string& bytes) {
  return setxattr(file.c_str(), name, bytes.data(), bytes.size(), 0) == 0;
}

/// The ACL under which a file of `now`'s owner and group gives those of `old` their rights by name.
std::string aclForNewOwners(const std::string& acl, const struct stat& old,
                            const struct stat& now) {
  // With an ACL, the group's bits of the mode are its mask.
  const unsigned mask = old.st_mode >> 3 & 7;
  std::map<std::pair<Tag, std::uint32_t>, unsigned> rights{{{Tag::OwnGroup, kNoId}, mask}};
  for (std::size_t at = sizeof kAclVersion; at + sizeof(AclEntry) <= acl.size();
       at += sizeof(AclEntry)) {
    AclEntry entry{Tag::Other, 0, kNoId};
    std::memcpy(&entry, &acl[at], sizeof entry);
    rights[{entry.tag, entry.id}] = entry.rights & mask;
  }
  const unsigned owner = rights[{Tag::Owner, kNoId}] = old.st_mode >> 6 & 7;
  const unsigned other = rights[{Tag::Other, kNoId}] = old.st_mode & 7;
  if (now.st_uid != old.st_uid) rights[{Tag::User, old.st_uid}] = owner;
  if (now.st_gid != old.st_gid)
    rights[{Tag::Group, old.st_gid}] |= std::exchange(rights[{Tag::OwnGroup, kNoId}], other);
  rights[{Tag::Mask, kNoId}] = mask | owner;

  std::string bytes(reinterpret_cast<const char*>(&kAclVersion), sizeof kAclVersion);
  for (const auto& [who, allowed] : rights) {
    const AclEntry entry{who.first, static_cast<std::uint16_t>(allowed), who.second};
    bytes.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
  return bytes;
}

}  // namespace

bool copyAccess(const fs::path& from, const fs::path& to) {
  const struct stat old = statusOf(from);
  const bool groupKept = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                         chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0 ||
                         statusOf(to).st_gid == old.st_gid;
  const struct stat now = statusOf(to);
  removexattr(to.c_str(), kPosixAcl);  // It may have inherited the folder's.
  chmod(to.c_str(), old.st_mode & ACCESSPERMS);

  const std::string acl = readAttribute(from, kPosixAcl);
  if ((now.st_uid != old.st_uid || !groupKept) &&
      writeAttribute(to, kPosixAcl, aclForNewOwners(acl, old, now)))
    return true;
  const std::string nfsAcl = readAttribute(from, kNfsAcl);
  const bool groupMatters = (old.st_mode >> 3 & 7) != (old.st_mode & 7);
  return (acl.empty() || writeAttribute(to, kPosixAcl, acl)) &&
         (nfsAcl.empty() || writeAttribute(to, kNfsAcl, nfsAcl)) && (groupKept || !groupMatters);
}

}  // namespace fibra::platform

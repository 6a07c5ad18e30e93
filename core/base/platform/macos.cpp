#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

mach_task_basic_info ownUsage() {
  mach_task_basic_info usage{};
  mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
  task_info(mach_task_self(), MACH_TASK_BASIC_INFO, reinterpret_cast<task_info_t>(&usage), &count);
  return usage;
}

}  // namespace

std::filesystem::path programPath() {
  std::uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
}

std::filesystem::path cacheFolder() {
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / "Library/Caches" : "";
}

std::uint64_t availableMemory() {
  static const mach_port_t host = mach_host_self();
  vm_statistics64 pages{};
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count);
  // The system keeps few pages free, and takes the inactive ones first.
  return (std::uint64_t{pages.free_count} + pages.inactive_count) * vm_kernel_page_size;
}

std::uint64_t residentMemory() { return ownUsage().resident_size; }

bool platform::copyAccess(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) throw std::system_error(errno, std::generic_category());
  const bool ownerKept = chown(to.c_str(), old.st_uid, old.st_gid) == 0;
  const bool groupKept = ownerKept || chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid) == 0;
  chmod(to.c_str(), old.st_mode & ACCESSPERMS);
  acl_t list = acl_get_file(from.c_str(), ACL_TYPE_EXTENDED);
  const bool hasList = list != nullptr;
  // An empty list takes away what the new file has inherited.
  if (!hasList) list = acl_init(0);
  const bool listKept = acl_set_file(to.c_str(), ACL_TYPE_EXTENDED, list) == 0 || !hasList;
  acl_free(list);
  return listKept && (groupKept || (old.st_mode >> 3 & 7) == (old.st_mode & 7));
}

std::uint64_t platform::peakResidentMemory() { return ownUsage().resident_size_max; }

std::array<std::span<std::byte>, 2> platform::sharedPagesBeside(std::span<std::byte> /*part*/) {
  return {};
}

void platform::forgetSharedPages(std::span<std::byte> /*pages*/) {}

}  // namespace fibra

#include <mach-o/dyld.h>
#include <mach/mach.h>

#include <cstdlib>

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

std::uint64_t platform::peakResidentMemory() { return ownUsage().resident_size_max; }

std::array<std::span<std::byte>, 2> platform::sharedPagesBeside(std::span<std::byte> /*part*/) {
  return {};
}

void platform::forgetSharedPages(std::span<std::byte> /*pages*/) {}

}  // namespace fibra

#include "fibra/mpi/local_run.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>

#include "fibra/base/formatted.hpp"
#include "fibra/operations/cluster/job_folder.hpp"
#include "fibra/operations/cluster/mpirun.hpp"

#ifdef __APPLE__
extern "C" char** environ;
#endif

namespace fibra::mpi {
namespace {

std::error_code lastError() { return {errno, std::generic_category()}; }

/// mpirun would spread the processes over the hosts that these variables name.
void forgetAllocation() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    for (const char* start : {"SLURM_", "PBS_", "LSB_", "SGE_", "PE_HOSTFILE", "COBALT_"}) {
      if (text.starts_with(start)) names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

bool hasOnlyLoopback() {
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return false;
  bool only = true;
  for (const ifaddrs* each = all; each != nullptr; each = each->ifa_next)
    only = only && (each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP;
  freeifaddrs(all);
  return only;
}

#ifdef __linux__
/// Anyone may make a network within a namespace of users. This one has just the same user.
bool enterNetworkAsUser() {
  const std::string user = formatted("{0} {0} 1", geteuid());
  const std::string group = formatted("{0} {0} 1", getegid());
  const auto set = [](const char* file, const std::string& text) {
    return (std::ofstream(file) << text << std::flush).good();
  };
  return unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 && set("/proc/self/setgroups", "deny") &&
         set("/proc/self/uid_map", user) && set("/proc/self/gid_map", group);
}

std::error_code enterOwnNetwork() {
  if (unshare(CLONE_NEWNET) != 0 && !enterNetworkAsUser()) return lastError();
  ifreq loopback{};
  std::memcpy(loopback.ifr_name, "lo", 2);
  loopback.ifr_flags = IFF_UP | IFF_LOOPBACK;
  const int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  return ioctl(handle, SIOCSIFFLAGS, &loopback) == 0 ? std::error_code() : lastError();
}
#else
std::error_code enterOwnNetwork() { return std::make_error_code(std::errc::not_supported); }
#endif

}  // namespace

void execLocally(char** command, bool isolated) {
  forgetAllocation();
  if (isolated && !hasOnlyLoopback()) {
    if (const std::error_code refusal = enterOwnNetwork()) {
      std::cout << kExposedLine << refusal.message() << '\n';
      return;
    }
  }
  execvp(command[0], command);
  const std::error_code failure = lastError();
  std::cout << kErrorLine << missingMpirunText(command[0], failure) << '\n';
}

}  // namespace fibra::mpi

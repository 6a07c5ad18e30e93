#include "fibra/mpi/local_gpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "fibra/base/list_text.hpp"

namespace fibra::mpi {
namespace {

constexpr const char* kVisible = "CUDA_VISIBLE_DEVICES";

std::size_t gpusOnHost = 1;

/// Asking CUDA would start it, after which it no longer heeds the variable.
std::vector<std::string> visibleGpus() {
  if (const char* listed = std::getenv(kVisible)) return splitList(listed);
  std::vector<std::string> gpus;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/dev", unreadable)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("nvidia") && name.size() > 6 &&
        name.find_first_not_of("0123456789", 6) == std::string::npos) {
      gpus.push_back(std::to_string(gpus.size()));
    }
  }
  return gpus;
}

}  // namespace

void takeGpuOfLocalRank() {
  const std::vector<std::string> gpus = visibleGpus();
  gpusOnHost = std::max<std::size_t>(gpus.size(), 1);
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    const char* rank = std::getenv(name);
    if (rank == nullptr || gpus.size() < 2) continue;
    setenv(kVisible, gpus[std::strtoul(rank, nullptr, 10) % gpus.size()].c_str(), 1);
    return;
  }
}

std::size_t processesPerGpu() {
  const char* processes = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (processes == nullptr) return 1;
  return (std::strtoul(processes, nullptr, 10) + gpusOnHost - 1) / gpusOnHost;
}

}  // namespace fibra::mpi

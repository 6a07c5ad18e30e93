#include "fibra/devices/program_devices.hpp"

#include <filesystem>

#include "fibra/base/system.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/gpu_backend.hpp"

namespace fibra {
namespace {

/// A program with the emulator as its GPU has its own twin of fibra-mpi, and its own records.
std::string suffix() {
  return programPath().filename().string().ends_with("-emulated") ? "-emulated" : "";
}

std::string mpiProgram() {
  return (programPath().parent_path() / ("fibra-mpi" + suffix())).string();
}

std::filesystem::path cardFile() {
  const std::filesystem::path cache = cacheFolder();
  return cache.empty() ? cache : cache / "fibra" / ("cards" + suffix() + ".json");
}

}  // namespace

std::shared_ptr<const Devices> programDevices() {
  return std::make_shared<const Devices>(
      makeCpuBackend(), [] { return openGpuBackend(); }, mpiProgram(), cardFile());
}

}  // namespace fibra

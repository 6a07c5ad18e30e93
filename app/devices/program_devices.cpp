#include "fibra/devices/program_devices.hpp"

#include <filesystem>

#include "fibra/base/system.hpp"
#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gpu/gpu_backend.hpp"

namespace fibra {
namespace {

/// Beside this program. One with the emulator as its GPU has a twin with the emulator.
std::string mpiProgram() {
  const std::filesystem::path own = programPath();
  const bool emulated = own.filename().string().ends_with("-emulated");
  return (own.parent_path() / (emulated ? "fibra-mpi-emulated" : "fibra-mpi")).string();
}

}  // namespace

std::shared_ptr<const Devices> programDevices() {
  return std::make_shared<const Devices>(
      makeCpuBackend(), [] { return openGpuBackend(); }, mpiProgram());
}

}  // namespace fibra

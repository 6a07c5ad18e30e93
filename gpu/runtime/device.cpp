#include "fibra/gpu/runtime/device.hpp"

#include <fstream>

#include "fibra/base/formatted.hpp"
#include "fibra/gpu/runtime/check.hpp"
#include "fibra/gpu/runtime/pool.hpp"

namespace fibra::gpu {
namespace {

constexpr int kOldestCapability = 75;
/// An RTX 4060 has 24, and moves 272 GB or does 236 G flops of FP64 in a second.
constexpr std::uint64_t kLaunchCostOfMultiprocessor = 500'000'000;

std::string cudaVersionText(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorNoDevice) throw NoGpu("no CUDA device found");
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw NoGpu("no CUDA driver found");
  }
  if (status == cudaErrorInsufficientDriver) {
    throw NoGpu("the driver supports CUDA " + cudaVersionText(driver) + ", and " +
                cudaVersionText(CUDART_VERSION) + " is needed");
  }
  if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable)
    throw DoesNotFit("the GPU is full, or taken by another program");
  throw DeviceFailure(std::string("CUDA did not start: ") + cudaGetErrorString(status));
}

std::string identityOf(const cudaDeviceProp& properties) {
  std::string identity = std::string(properties.name) + ", ";
  for (const char byte : properties.uuid.bytes)
    identity += formatted("{:02x}", static_cast<unsigned>(static_cast<unsigned char>(byte)));
  int driver = 0;
  require(cudaDriverGetVersion(&driver));
  // CUDA's version stays the same through several releases of a driver. Linux names the release.
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return identity + ", driver " + (release.empty() ? "" : release + ' ') + "for CUDA " +
         cudaVersionText(driver);
}

}  // namespace

Device openDevice() {
  int count = 0;
  require(cudaGetDeviceCount(&count));
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, 0));
  if (properties.major * 10 + properties.minor < kOldestCapability) {
    throw NoGpu(std::string(properties.name) + " has compute capability " +
                std::to_string(properties.major) + "." + std::to_string(properties.minor) +
                ", and 7.5 is needed");
  }
  require(cudaSetDevice(0));  // Makes the context, which fails on a device that is full or taken.
  const auto multiprocessors = static_cast<unsigned>(properties.multiProcessorCount);
  // The A100, H100 and B200 lines.
  const bool fastDoubles = properties.minor == 0 && properties.major <= 10;
  return {.name = properties.name,
          .identity = identityOf(properties),
          .memoryBytes = properties.totalGlobalMem,
          .multiprocessors = multiprocessors,
          .sharedBytesLimit = static_cast<unsigned>(properties.sharedMemPerBlockOptin),
          .slowDoubles = !fastDoubles,
          .launchCost = kLaunchCostOfMultiprocessor * multiprocessors};
}

std::uint64_t freeDeviceMemory() {
  std::size_t free = 0;
  std::size_t total = 0;
  // An error that has spoilt the context comes back until the process ends. Nothing fits then.
  if (const cudaError_t status = cudaMemGetInfo(&free, &total); status != cudaSuccess) {
    throw DoesNotFit(std::string("The GPU no longer answers: ") + cudaGetErrorString(status) +
                     ". Start Fibra again to use it.");
  }
  setDeviceBytes(total);
  return free + idleDeviceBytes();
}

}  // namespace fibra::gpu

#include "fibra/gpu/runtime/device.hpp"

#include "fibra/gpu/runtime/check.hpp"

namespace fibra::gpu {
namespace {

constexpr int kOldestCapability = 75;

std::string cudaVersionText(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorNoDevice) throw Error("no CUDA device found");
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw Error("no CUDA driver found");
  }
  if (status == cudaErrorInsufficientDriver) {
    throw Error("the driver supports CUDA " + cudaVersionText(driver) + ", and " +
                cudaVersionText(CUDART_VERSION) + " is needed");
  }
  throw Error(std::string("CUDA did not start: ") + cudaGetErrorString(status));
}

}  // namespace

Device openDevice() {
  int count = 0;
  require(cudaGetDeviceCount(&count));
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, 0));
  if (properties.major * 10 + properties.minor < kOldestCapability) {
    throw Error(std::string(properties.name) + " has compute capability " +
                std::to_string(properties.major) + "." + std::to_string(properties.minor) +
                ", and 7.5 is needed");
  }
  require(cudaSetDevice(0));  // Makes the context, which fails on a device that is full or taken.
  return {.name = properties.name,
          .memoryBytes = properties.totalGlobalMem,
          .multiprocessors = static_cast<unsigned>(properties.multiProcessorCount),
          .sharedBytesLimit = static_cast<unsigned>(properties.sharedMemPerBlockOptin)};
}

std::uint64_t freeDeviceMemory() {
  std::size_t free = 0;
  std::size_t total = 0;
  // An error that has spoilt the context comes back until the process ends. Nothing fits then.
  if (const cudaError_t status = cudaMemGetInfo(&free, &total); status != cudaSuccess) {
    throw DoesNotFit(std::string("The GPU no longer answers: ") + cudaGetErrorString(status) +
                     ". Start Fibra again to use it.");
  }
  return free;
}

}  // namespace fibra::gpu

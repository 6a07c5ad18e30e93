#include "fibra/emulator/machine.hpp"

#include <cstdlib>
#include <utility>

#include "fibra/base/error.hpp"

namespace fibra::emulator {
namespace {

thread_local std::string latestReason;
thread_local cudaError_t latestStatus = cudaSuccess;

Fault faultNamed(const std::string& name) {
  if (name == "wrong-sums") return Fault::WrongSums;
  if (name == "no-driver") return Fault::NoDriver;
  if (name == "old-driver") return Fault::OldDriver;
  if (name == "no-device") return Fault::NoDevice;
  throw Error("FIBRA_EMULATOR_FAULT names no fault: " + name);
}

DeviceModel modelNamed(const std::string& name) {
  if (name == "small") return DeviceModel::Small;
  if (name == "h100") return DeviceModel::H100;
  throw Error("FIBRA_EMULATOR_DEVICE names no device: " + name);
}

}  // namespace

Settings settingsFromEnvironment() {
  Settings settings;
  if (const char* text = std::getenv("FIBRA_EMULATOR_MEMORY")) {
    settings.memoryBytes = std::stoull(text);
  }
  if (const char* text = std::getenv("FIBRA_EMULATOR_SEED")) settings.seed = std::stoull(text);
  if (const char* text = std::getenv("FIBRA_EMULATOR_FAULT")) settings.fault = faultNamed(text);
  if (const char* text = std::getenv("FIBRA_EMULATOR_DEVICE")) settings.device = modelNamed(text);
  return settings;
}

void configure(const Settings& settings) {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  gpu.settings = settings;
  gpu.random = Random(settings.seed);
  gpu.usage = {.peakDeviceBytes = gpu.device.bytesTaken(), .handles = gpu.usage.handles};
}

Usage usage() {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  gpu.usage.deviceBytes = gpu.device.bytesTaken();
  gpu.usage.pinnedBytes = gpu.pinned.bytesTaken();
  return gpu.usage;
}

cudaError_t Machine::countCall() {
  if (++usage.calls != settings.failingCall) return cudaSuccess;
  return refuse(cudaErrorInvalidValue, "a failure that was asked for");
}

cudaError_t refuse(cudaError_t status, std::string reason) {
  latestReason = std::move(reason);
  return latestStatus = status;
}

}  // namespace fibra::emulator

using namespace fibra::emulator;

const char* cudaGetErrorString(cudaError_t /*status*/) { return latestReason.c_str(); }

cudaError_t cudaGetLastError() { return std::exchange(latestStatus, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  const std::scoped_lock lock(machine().mutex);
  const Fault fault = machine().settings.fault;
  *version = fault == Fault::OldDriver ? 12040 : CUDART_VERSION;
  if (fault == Fault::NoDriver) *version = 0;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().usage.opens;
  const Fault fault = machine().settings.fault;
  if (fault == Fault::NoDevice) return refuse(cudaErrorNoDevice, "there is no device");
  if (fault == Fault::NoDriver || fault == Fault::OldDriver) {
    return refuse(cudaErrorInsufficientDriver, "the driver is insufficient");
  }
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  const std::scoped_lock lock(machine().mutex);
  const Settings& settings = machine().settings;
  const Limits& limits = machine().limits();
  // A faulty card is another card.
  const cudaUUID_t uuid{
      {'E', static_cast<char>(settings.device), static_cast<char>(settings.fault)}};
  *properties = {.name = "Emulated GPU",
                 .uuid = uuid,
                 .totalGlobalMem = settings.memoryBytes,
                 .sharedMemPerBlockOptin = limits.sharedBytes,
                 .major = limits.capability / 10,
                 .minor = limits.capability % 10,
                 .multiProcessorCount = limits.multiprocessors};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : refuse(cudaErrorInvalidValue, "there is one device");
}

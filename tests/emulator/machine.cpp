#include "fibra/emulator/machine.hpp"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "fibra/base/error.hpp"

namespace fibra::emulator {
namespace {

thread_local std::string latestReason;
thread_local cudaError_t latestStatus = cudaSuccess;

Fault faultNamed(const std::string& name) {
  if (name == "wrong-sums") return Fault::WrongSums;
  if (name == "weak-barriers") return Fault::WeakBarriers;
  if (name == "no-driver") return Fault::NoDriver;
  if (name == "old-driver") return Fault::OldDriver;
  if (name == "no-device") return Fault::NoDevice;
  throw Error("FIBRA_EMULATOR_FAULT names no fault: " + name);
}

void readNumber(const char* variable, std::uint64_t& number) {
  const char* text = std::getenv(variable);
  if (text == nullptr) return;
  const char* end = text + std::strlen(text);
  const auto [rest, error] = std::from_chars(text, end, number);
  if (error != std::errc() || rest != end) {
    throw Error(std::string(variable) + " is no whole number: " + text);
  }
}

std::string textOf(const char* variable, const char* otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : otherwise;
}

}  // namespace

DeviceModel deviceFromEnvironment() {
  const std::string name = textOf("FIBRA_EMULATOR_DEVICE", "small");
  if (name == "small") return DeviceModel::Small;
  if (name == "h100") return DeviceModel::H100;
  throw Error("FIBRA_EMULATOR_DEVICE names no device: " + name);
}

Pace paceFromEnvironment() {
  const std::string name = textOf("FIBRA_EMULATOR_PACE", "lazy");
  if (name == "lazy") return Pace::Lazy;
  if (name == "eager") return Pace::Eager;
  throw Error("FIBRA_EMULATOR_PACE names no pace: " + name);
}

Settings settingsFromEnvironment() {
  Settings settings;
  readNumber("FIBRA_EMULATOR_MEMORY", settings.memoryBytes);
  readNumber("FIBRA_EMULATOR_SEED", settings.seed);
  readNumber("FIBRA_EMULATOR_FAILING_ALLOCATION", settings.failingAllocation);
  readNumber("FIBRA_EMULATOR_FAILING_LAUNCH", settings.failingLaunch);
  if (const char* text = std::getenv("FIBRA_EMULATOR_FAULT")) settings.fault = faultNamed(text);
  return settings;
}

void configure(const Settings& settings) {
  Machine& gpu = machine();
  const std::scoped_lock lock(gpu.mutex);
  gpu.settings = settings;
  gpu.failure.clear();
  latestStatus = cudaSuccess;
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

cudaError_t Machine::status() const {
  return failure.empty() ? cudaSuccess : refuse(cudaErrorLaunchFailure, failure);
}

cudaError_t Machine::countCall() {
  if (!failure.empty()) return status();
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

cudaError_t cudaGetLastError() {
  const std::scoped_lock lock(machine().mutex);
  if (const cudaError_t status = machine().status(); status != cudaSuccess) return status;
  return std::exchange(latestStatus, cudaSuccess);
}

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
  const std::scoped_lock lock(machine().mutex);
  return device == 0 ? machine().status() : refuse(cudaErrorInvalidValue, "there is one device");
}

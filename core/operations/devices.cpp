#include "fibra/operations/devices.hpp"

#include <algorithm>

#include "fibra/compute/self_test.hpp"

namespace fibra {

Devices::Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu)
    : Devices(std::move(cpu), std::move(openGpu), "") {}

Devices::Devices(BackendPtr cpu, std::function<BackendPtr()> openGpu, std::string mpiProgram)
    : cpu_(std::move(cpu)), openGpu_(std::move(openGpu)), mpiProgram_(std::move(mpiProgram)) {}

const GpuStatus& Devices::gpu() const {
  std::call_once(opened_, [this] {
    BackendPtr candidate;
    try {
      candidate = openGpu_();
      selfTest(*candidate, *cpu_);
      gpu_.backend = candidate;
    } catch (const std::exception& error) {
      gpu_.failedSelfTest = candidate != nullptr;
      gpu_.problem =
          (candidate ? candidate->description() + " failed its self-test: " : "") + error.what();
    }
  });
  return gpu_;
}

void Devices::addCeilings(Profile& profile) const {
  const std::scoped_lock lock(measuring_);
  if (!cpuCeilings_) cpuCeilings_ = cpu_->measureCeilings();
  profile.cpu = cpuCeilings_;
  if (std::ranges::none_of(profile.kernels, &KernelTotal::onGpu)) return;
  if (!gpuCeilings_ && gpu().backend) gpuCeilings_ = gpu().backend->measureCeilings();
  profile.gpu = gpuCeilings_;
}

}  // namespace fibra

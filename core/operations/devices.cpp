#include "fibra/operations/devices.hpp"

#include <algorithm>

#include "fibra/base/error_text.hpp"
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
      gpu_.problem = (candidate ? candidate->description() + " failed its self-test: " : "") +
                     errorText(error);
    }
  });
  return gpu_;
}

void Devices::addCeilings(Profile& profile) const {
  const std::scoped_lock lock(measuring_);
  // A profile can do without ceilings, and the next one tries again.
  const auto measure = [](std::optional<Ceilings>& ceilings, const Backend& backend) {
    if (!ceilings) failureOf([&] { ceilings = backend.measureCeilings(); });
  };
  measure(cpuCeilings_, *cpu_);
  profile.cpu = cpuCeilings_;
  if (std::ranges::none_of(profile.kernels, &KernelTotal::onGpu)) return;
  if (gpu().backend) measure(gpuCeilings_, *gpu().backend);
  profile.gpu = gpuCeilings_;
}

}  // namespace fibra

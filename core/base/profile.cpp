#include "fibra/base/profile.hpp"

#include <algorithm>

namespace fibra {

KernelRates ratesOf(const KernelTotal& kernel, const Profile& profile) {
  KernelRates rates;
  if (kernel.seconds <= 0) return rates;
  const auto flops = static_cast<double>(kernel.flops);
  const auto leastBytes = static_cast<double>(kernel.leastBytes());
  if (kernel.bytes > 0) rates.bytesPerSecond = static_cast<double>(kernel.bytes) / kernel.seconds;
  if (flops > 0) rates.flopsPerSecond = flops / kernel.seconds;
  if (flops > 0 && leastBytes > 0) rates.flopsPerByte = flops / leastBytes;

  const std::optional<Ceilings>& ceilings = kernel.onGpu ? profile.gpu : profile.cpu;
  if (!ceilings) return rates;
  const auto timeFor = [](double work, double rate) { return rate > 0 ? work / rate : 0; };
  const bool crossesLink = kernel.onGpu && kernel.kind == EventKind::Copy;
  const double moving =
      timeFor(leastBytes, crossesLink ? ceilings->linkBytesPerSecond : ceilings->bytesPerSecond);
  const double computing =
      timeFor(flops, profile.singlePrecision ? ceilings->singleFlops : ceilings->doubleFlops);
  if (moving == 0 && computing == 0) return rates;
  rates.shareOfCeiling = std::max(moving, computing) / kernel.seconds;
  rates.limit = computing > moving ? "arithmetic" : crossesLink ? "link" : "memory";
  return rates;
}

}  // namespace fibra

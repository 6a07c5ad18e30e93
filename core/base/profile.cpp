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

TimelinePtr firstEvents(TimelinePtr timeline, std::size_t most) {
  std::vector<double> starts;
  for (const Lane& lane : timeline->lanes)
    std::ranges::transform(lane.spans, std::back_inserter(starts), &Span::start);
  if (starts.size() <= most) return timeline;
  std::ranges::nth_element(starts, starts.begin() + static_cast<std::ptrdiff_t>(most));
  const auto cut = std::make_shared<Timeline>(*timeline);
  for (Lane& lane : cut->lanes) {
    cut->droppedEvents +=
        std::erase_if(lane.spans, [&](const Span& span) { return span.start >= starts[most]; });
    lane.spans.shrink_to_fit();
  }
  return cut;
}

}  // namespace fibra

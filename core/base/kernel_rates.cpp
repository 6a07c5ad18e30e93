#include "fibra/base/kernel_rates.hpp"

#include <algorithm>
#include <array>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra {
namespace {

/// A roof that explains less of the time than this is not what holds a kernel back.
constexpr double kBindingShare = 0.25;
/// The share of a kernel's time that even threads must save for imbalance to be its cause.
constexpr double kIdleShare = 0.25;
/// Starting a parallel loop or a launch takes a good part of this.
constexpr double kBriefCall = 30e-6;

double timeFor(double work, double rate) { return rate > 0 ? work / rate : 0; }

/// The nearest that holds the kernel's tables. Gathers that were far quicker than that level allows
/// were not at random, and came from a nearer one.
std::size_t levelOf(const KernelTotal& kernel, const std::vector<MemoryLevel>& levels) {
  std::size_t level = 0;
  while (level + 1 < levels.size() && kernel.tableBytes > levels[level].bytes &&
         timeFor(kernel.rereadBytes, levels[level + 1].gathered) < 2 * kernel.seconds)
    ++level;
  return level;
}

std::string verdictOn(const KernelTotal& kernel, const KernelRates& rates,
                      const std::string& overflowed) {
  switch (rates.cause) {
    case Cause::Memory:
      return "Bound by streaming through memory. Only fewer bytes help, as in FP32.";
    case Cause::Arithmetic:
      return "Bound by arithmetic. FP32, more cores or a GPU might help.";
    case Cause::Link:
      return "Bound by the link to the GPU. More work on data that stays there might help.";
    case Cause::Gathers:
      if (overflowed.empty())
        return "Bound by gathers from the nearest cache. Only fewer entries or narrower rows help.";
      return formatted(
          "Bound by gathers from a table of {} that overflows {}. Permuting the indices, "
          "narrower rows or FP32 might help.",
          formatBytes(kernel.tableBytes), overflowed);
    case Cause::Imbalance:
      return formatted(
          "Bound by one thread, which works {:.2g} times as long as the mean. Splitting the "
          "heaviest row or slice might help; more threads will not.",
          rates.imbalance.value_or(1));
    case Cause::Overhead:
      return "Bound by the cost of starting so many brief calls. Fewer threads might help.";
    case Cause::Other:
      return "Far below every ceiling: the time goes to short rows, branches or sorting.";
    case Cause::Unknown:
      break;
  }
  return {};
}

}  // namespace

KernelRates ratesOf(const KernelTotal& kernel, const Profile& profile) {
  KernelRates rates;
  if (kernel.seconds <= 0) return rates;
  const auto flops = static_cast<double>(kernel.flops);
  const auto leastBytes = static_cast<double>(kernel.leastBytes());
  if (kernel.bytes > 0) rates.bytesPerSecond = static_cast<double>(kernel.bytes) / kernel.seconds;
  if (leastBytes > 0) rates.leastBytesPerSecond = leastBytes / kernel.seconds;
  if (flops > 0) rates.flopsPerSecond = flops / kernel.seconds;
  if (flops > 0 && leastBytes > 0) rates.flopsPerByte = flops / leastBytes;
  if (kernel.meanBusySeconds > 0) rates.imbalance = kernel.busiestSeconds / kernel.meanBusySeconds;

  const std::optional<Ceilings>& ceilings = kernel.onGpu ? profile.gpu : profile.cpu;
  if (!ceilings) return rates;
  const bool crossesLink = kernel.onGpu && kernel.kind == EventKind::Copy;
  const double bandwidth = crossesLink ? ceilings->linkBytesPerSecond : ceilings->bytesPerSecond;
  const double moving = timeFor(leastBytes, bandwidth);
  const double computing =
      timeFor(flops, profile.singlePrecision ? ceilings->singleFlops : ceilings->doubleFlops);
  if (moving == 0 && computing == 0) return rates;
  rates.leastBytesCeiling = bandwidth;
  rates.shareOfCeiling = std::max(moving, computing) / kernel.seconds;
  const Cause roof = computing > moving ? Cause::Arithmetic
                     : crossesLink      ? Cause::Link
                                        : Cause::Memory;
  rates.limit = keyOf(roof);

  double gathering = 0;
  std::string overflowed;
  if (kernel.rereadBytes == 0) {
    rates.bytesCeiling = bandwidth;
  } else if (const std::vector<MemoryLevel>& levels = ceilings->levels; !levels.empty()) {
    const std::size_t level = levelOf(kernel, levels);
    rates.bytesCeiling = kernel.tableBytes > 0 ? levels[level].gathered : levels[level].streamed;
    if (kernel.tableBytes > 0) gathering = timeFor(kernel.rereadBytes, levels[level].gathered);
    if (level > 0) overflowed = levels[level - 1].name;
  }
  const bool bound = std::max({moving, computing, gathering}) >=
                     kBindingShare * (kernel.seconds - kernel.systemSeconds);
  rates.cause = kernel.busiestSeconds - kernel.meanBusySeconds > kIdleShare * kernel.seconds
                    ? Cause::Imbalance
                : bound ? (gathering > std::max(moving, computing) ? Cause::Gathers : roof)
                : kernel.seconds < kBriefCall * kernel.calls ? Cause::Overhead
                                                             : Cause::Other;
  rates.verdict = verdictOn(kernel, rates, overflowed);
  if (kernel.systemSeconds > kIdleShare * kernel.seconds)
    rates.verdict +=
        formatted(" {:.0f}% of the time went to the system, as for the first use of new memory.",
                  100 * kernel.systemSeconds / kernel.seconds);
  return rates;
}

const char* keyOf(Cause cause) {
  return std::array{"", "memory", "arithmetic", "link", "gathers", "imbalance", "overhead", "other"}
      .at(static_cast<std::size_t>(cause));
}

std::string titleOf(const KernelTotal& kernel) {
  return kernel.mode == 0 ? kernel.name : formatted("{}, mode {}", kernel.name, kernel.mode);
}

const KernelTotal* longestKernel(const Profile& profile) {
  const auto found = std::ranges::find_if(
      profile.kernels, [](const KernelTotal& kernel) { return kernel.flops > 0; });
  return found != profile.kernels.end() ? &*found : nullptr;
}

std::string verdictOf(const Profile& profile) {
  const KernelTotal* kernel = longestKernel(profile);
  const std::string verdict = kernel != nullptr ? ratesOf(*kernel, profile).verdict : "";
  return verdict.empty() ? verdict : titleOf(*kernel) + ": " + verdict;
}

}  // namespace fibra

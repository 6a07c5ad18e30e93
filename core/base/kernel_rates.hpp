#pragma once

#include <optional>
#include <string>

#include "fibra/base/profile.hpp"

namespace fibra {

/// What holds a kernel back.
enum class Cause { Unknown, Memory, Arithmetic, Link, Gathers, Imbalance, Overhead, Other };

/// A kernel's place under the roofs of its device. What cannot be known is absent.
struct KernelRates {
  std::optional<double> bytesPerSecond;  ///< With what the caches supplied.
  std::optional<double> bytesCeiling;    ///< That of the level which holds its tables.
  std::optional<double> leastBytesPerSecond;
  std::optional<double> leastBytesCeiling;
  std::optional<double> flopsPerSecond;
  std::optional<double> flopsPerByte;  ///< Over the least bytes.
  /// The least time that the ceilings allow, over the time taken. It can pass 1 for data that was
  /// in a cache already.
  std::optional<double> shareOfCeiling;
  const char* limit = "";  ///< The lower roof: "memory", "arithmetic", "link", or "" if unknown.
  std::optional<double> imbalance;  ///< The busiest thread's time over the mean.
  Cause cause = Cause::Unknown;
  std::string verdict;  ///< The cause in a sentence, and what might help.
};

KernelRates ratesOf(const KernelTotal& kernel, const Profile& profile);

/// "gathers". Empty if it is unknown.
const char* keyOf(Cause cause);
/// With its mode: "MTTKRP, mode 2".
std::string titleOf(const KernelTotal& kernel);
/// The verdict on the kernel that took longest, after its name. Empty if there is none.
std::string verdictOf(const Profile& profile);
/// Of those that do arithmetic. Null if none does.
const KernelTotal* longestKernel(const Profile& profile);

}  // namespace fibra

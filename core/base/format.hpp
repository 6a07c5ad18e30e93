#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

/// Numbers and words as people read them. None of these depends on the locale.
namespace fibra {

/// "2,607,931"
std::string formatCount(std::uint64_t count);
/// "1 entry", "1,200 entries"
std::string formatCount(std::uint64_t count, std::string_view one, std::string_view many);
/// "512 B", "1.5 GiB"
std::string formatBytes(std::uint64_t bytes);
/// Whole numbers as counts; others to `digits` significant digits.
std::string formatNumber(double value, int digits = 6);
/// "12 ms", "3.4 s", "2 min 5 s"
std::string formatDuration(double seconds);
struct TimeScale {
  double seconds;
  const char* name;
};
/// The largest, from nanoseconds to seconds, of which there is at least one.
TimeScale timeScaleFor(double seconds);
/// A measured time: "850 ns", "12.5 ms".
std::string formatTime(double seconds, int digits = 3);
/// "365 × 24 × 3"
std::string formatShape(std::span<const std::uint32_t> shape);

/// Changes A to Z only.
std::string lowerCase(std::string_view text);

}  // namespace fibra

#pragma once

#include <cstdint>

namespace fibra {

/// A counter-based generator (SplitMix64): the same numbers on every platform, and any of them
/// can be computed without those before it.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : origin_(mix(mix(seed) + stream)) {}

  constexpr std::uint64_t bitsAt(std::uint64_t position) const {
    return mix(origin_ + position * 0x9e3779b97f4a7c15ULL);
  }
  /// Uniform in [0, 1).
  constexpr double uniformAt(std::uint64_t position) const {
    return static_cast<double>(bitsAt(position) >> 11) * 0x1p-53;
  }
  std::uint64_t bits() { return bitsAt(position_++); }
  double uniform() { return uniformAt(position_++); }

 private:
  static constexpr std::uint64_t mix(std::uint64_t z) {
    z += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }

  std::uint64_t origin_;
  std::uint64_t position_ = 0;
};

}  // namespace fibra

#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "fibra/base/buffer.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra {

/// A step from a factor's element `before` to `now`, carried on by `step` times its length.
struct Extrapolation {
  enum class Kind {
    Linear,
    Clipped,    ///< At 0.
    Geometric,  ///< By the ratio of the two, up to tenfold, which keeps the element positive.
  };

  Kind kind = Kind::Linear;
  double step = 0;
  bool copiesResult = false;  ///< The next step starts where this one leads, and not at `now`.

  template <class T>
  constexpr T beyond(T before, T now) const {
    const auto length = static_cast<T>(step);
    if (kind != Kind::Geometric) {
      const T linear = now + length * (now - before);
      return kind == Kind::Clipped && linear < 0 ? 0 : linear;
    }
    const T high = now > before ? now : before;
    const T low = now > before ? before : now;
    const T growth = 1 + length * (high < 10 * low ? high / low - 1 : 9);
    return now > before ? now * growth : now / growth;
  }
};

/// A second set of a workspace's factors, in the same memory, which starts as their copy. It must
/// not outlive the workspace, or a change of rank.
class Lookahead {
 public:
  virtual ~Lookahead() = default;

  /// Moves the workspace's factor beyond itself, away from the copy with column r times
  /// `scales[r]`. The copy becomes the factor as it was, or as `how` says.
  virtual void advance(std::size_t mode, const Extrapolation& how,
                       std::span<const double> scales) = 0;
  /// The workspace's factor becomes the copy.
  virtual void retreat(std::size_t mode) = 0;
};

/// For factors in main memory.
template <class T>
class HostLookahead final : public Lookahead {
 public:
  /// `factorOf` gives a mode's rows, of `stride` each. `changed` is told of the mode that was
  /// written.
  HostLookahead(std::size_t order, std::size_t stride,
                std::function<std::span<T>(std::size_t)> factorOf,
                std::function<void(std::size_t)> changed)
      : stride_(stride), factorOf_(std::move(factorOf)), changed_(std::move(changed)) {
    for (std::size_t n = 0; n < order; ++n)
      copies_.emplace_back(factorOf_(n).begin(), factorOf_(n).end());
  }

  void advance(std::size_t mode, const Extrapolation& how,
               std::span<const double> scales) override {
    const std::vector<T> narrow(scales.begin(), scales.end());
    const std::span<T> factor = factorOf_(mode);
    parallelBlocks(factor.size() / stride_, kBlockElements / stride_ + 1,
                   [&, how](std::size_t begin, std::size_t end) {
                     for (std::size_t i = begin; i < end; ++i) {
                       T* const row = &factor[i * stride_];
                       T* const copy = &copies_[mode][i * stride_];
                       for (std::size_t r = 0; r < narrow.size(); ++r) {
                         const T now = row[r];
                         row[r] = how.beyond(copy[r] * narrow[r], now);
                         copy[r] = how.copiesResult ? row[r] : now;
                       }
                     }
                   });
    changed_(mode);
  }

  void retreat(std::size_t mode) override {
    std::ranges::copy(copies_[mode], factorOf_(mode).begin());
    changed_(mode);
  }

 private:
  static constexpr std::size_t kBlockElements = 1 << 15;

  std::size_t stride_;
  std::function<std::span<T>(std::size_t)> factorOf_;
  std::function<void(std::size_t)> changed_;
  std::vector<Buffer<T>> copies_;
};

}  // namespace fibra

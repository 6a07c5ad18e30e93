#pragma once

#include <utility>

#include "fibra/base/formatted.hpp"
#include "fibra/base/job.hpp"
#include "fibra/base/trace.hpp"

namespace fibra {

/// Shows the fits of a job, whose work is in proportion to their ranks, as one.
class ProgressShares {
 public:
  /// `withHalves`: each rank is also fitted to two halves of the data.
  ProgressShares(const Job& job, std::size_t lowest, std::size_t highest, bool withHalves)
      : job_(job), several_(lowest < highest || withHalves) {
    for (std::size_t rank = lowest; rank <= highest; ++rank) total_ += workOf(rank);
    if (withHalves) total_ *= 2;
  }

  /// `part` is empty for the whole tensor.
  Job next(std::size_t rank, const std::string& part) {
    if (!several_) return job_;
    const double share = workOf(rank) / total_ / (part.empty() ? 1 : 2);
    const double before = std::exchange(done_, done_ + share);
    const auto report = [=, this](const Progress& progress) {
      const double fraction = before + share * progress.fraction.value_or(0);
      job_.report({formatted("Rank {}{}. {}", rank, part, progress.activity), fraction,
                   watch_.seconds() * (1 - fraction) / std::max(fraction, 1e-9)});
    };
    return {job_.stop, report, job_.trace};
  }

 private:
  static double workOf(std::size_t rank) { return static_cast<double>(rank) + 4; }

  const Job& job_;
  bool several_;
  double total_ = 0;
  double done_ = 0;
  Stopwatch watch_;
};

}  // namespace fibra

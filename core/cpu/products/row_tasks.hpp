#pragma once

#include <array>
#include <functional>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/cpu/products/sparse_kernels.hpp"

namespace fibra::cpu {

/// Shares out the rows of an SpMM or MTTKRP. The cuts depend on the offsets and the tasks' size
/// alone, so the sums do not depend on the threads.
class RowTasks {
 public:
  /// Writes to row r of `to` the sum of the entries from bounds[r] up to bounds[r + 1].
  using Sum = std::function<void(std::span<const std::uint64_t> bounds, Columns<double> to)>;

  RowTasks() = default;
  /// `offsets` must outlive it.
  RowTasks(std::span<const std::uint64_t> offsets, std::uint64_t taskEntries, Trace* trace);

  /// Writes `width` columns of every row of `result`.
  void run(const Sum& sum, Columns<double> result, std::size_t width, const Job& job) const;

 private:
  /// Whole rows, or some segments of a row so long that several tasks share it.
  struct Task {
    std::size_t firstRow = 0;
    std::size_t endRow = 0;
    std::array<std::uint64_t, 2> part{};  ///< The entries of a shared row.
    std::size_t partNumber = 0;

    bool isPart() const { return firstRow == endRow; }
  };

  std::span<const std::uint64_t> offsets_;
  std::vector<Task> tasks_;
  std::size_t parts_ = 0;
};

}  // namespace fibra::cpu

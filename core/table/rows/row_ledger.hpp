#pragma once

#include <map>
#include <string>
#include <vector>

#include "fibra/table/cells/coding.hpp"

namespace fibra::table {

/// What became of the rows so far, and what they showed beside their cells.
class RowLedger {
 public:
  explicit RowLedger(const Plan& plan)
      : plan_(plan), times_(plan.uses()), sums_(plan.files.size()) {}

  /// Throws `NeedsChoice` for a row that cannot be read, unless those are to be dropped.
  void add(const CodedBatch& coded, const Batch& batch, const Plan::File& file);

  std::uint64_t rows() const { return rows_; }
  /// Whether a row that would have been used has no value.
  bool valuesAreMissing() const;
  const TotalSums& sumsOf(std::size_t file) const { return sums_[file]; }

  /// Throws `NeedsChoice` for what only all the rows can show to be in doubt.
  void checkWhole() const;
  /// All but the files.
  void describe(TableRun& run, std::vector<std::string>& warnings) const;

 private:
  void refuseBadRows(const CodedBatch& coded, const Batch& batch, const Plan::File& file) const;
  void checkPercents(const CodedBatch& coded, const Batch& batch, const Plan::File& file);
  void checkCentury(std::size_t use) const;

  const Plan& plan_;
  std::uint64_t rows_ = 0;
  DroppedRows misfits_{"the row has too few or too many fields"};
  DroppedRows headers_{"the row repeats the header"};
  DroppedRows totals_{"the row is a total of others"};
  std::map<std::pair<std::size_t, Fate>, DroppedRows> droppedByUse_;
  std::vector<TimesSeen> times_;  ///< By use.
  std::vector<TotalSums> sums_;   ///< By file.
  std::string percentPlace_;
  std::string plainPlace_;
  bool guarded_ = false;
};

}  // namespace fibra::table

#pragma once

#include <deque>
#include <string>
#include <vector>

#include "fibra/table/cells/coding.hpp"
#include "fibra/table/cells/dictionary.hpp"
#include "fibra/table/rows/row_ledger.hpp"
#include "fibra/table/sums/cell_table.hpp"

namespace fibra::table {

/// The labels or bins of a mode, or of modes that share them. Until all are known they have
/// provisional indices: labels as they come, and bins from `origin`.
struct Axis {
  Dictionary numbers;
  std::deque<std::string> labels;

  std::optional<BinNumber> origin;
  BinNumber lowest = 0;
  BinNumber highest = 0;
};

/// All the rows so far. It takes batches in the files' order, so sums do not depend on threads.
struct Tally {
  explicit Tally(const Plan& asked);

  void add(const CodedBatch& coded, const Batch& batch, const Plan::File& file);

  const Plan& plan;
  std::vector<Axis> axes;
  std::vector<std::size_t> axisOf;  ///< By mode.
  CellTable cells;
  RowLedger ledger;
  std::vector<std::string> notes;  ///< Of the files, once they are read.

 private:
  Index indexOf(std::size_t mode, const CodedBatch::Key& key, const Batch& batch,
                const Plan::File& file);
  /// For each key that a kept row or a gap has.
  std::vector<Index> indicesOf(std::size_t mode, const CodedBatch& coded, const Batch& batch,
                               const Plan::File& file);
};

}  // namespace fibra::table

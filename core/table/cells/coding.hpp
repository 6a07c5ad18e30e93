#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "fibra/table/cells/bins.hpp"
#include "fibra/table/plan.hpp"

namespace fibra::table {

/// A batch's rows as numbers. It is made without shared state, so batches are coded in parallel.
struct CodedBatch {
  /// What a distinct cell of a mode's column stands for: a label, or a bin.
  struct Key {
    std::string label{};
    BinNumber bin = 0;
    std::size_t firstRow = 0;
  };

  struct Drop {
    std::size_t use = 0;
    Fate fate = Fate::Kept;
    std::uint64_t count = 0;
    std::size_t firstRow = 0;
    std::string firstCell{};
  };

  struct Problem {
    std::variant<BadCell, NeedsChoice> fault;
    std::size_t use = 0;
    std::size_t row = 0;
  };

  std::vector<std::uint32_t> kept;        ///< The rows that are used.
  std::vector<std::uint32_t> gaps;        ///< Those without a value, if the plan `listsCells`.
  std::vector<std::vector<Key>> keys;     ///< By mode.
  std::vector<std::vector<Index>> keyOf;  ///< By mode and row.
  std::vector<double> values;             ///< By row, if they are aggregated.
  std::vector<Drop> drops;
  std::uint64_t headers = 0;  ///< Rows that repeat the header.
  std::uint64_t totals = 0;   ///< Rows that are left out as totals.
  std::size_t firstTotal = 0;
  TotalSums sums;
  std::vector<TimesSeen> times;  ///< By use.
  /// The first value with a percent sign, and the first above 1 without.
  std::optional<std::size_t> percentRow, plainRow;
  bool guarded = false;  ///< A label lost the apostrophe that marked it as text.
  std::optional<Problem> problem;
};

/// Parses the batch. Each distinct cell is interpreted once, and only while its row is still kept.
CodedBatch codeBatch(Batch& batch, const Plan& plan, const Plan::File& file);

}  // namespace fibra::table

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/records/table_run.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::table {

struct Imported {
  Modes modes;
  Coordinates entries;  ///< Unique, and in no order.
  TableRun run;
  std::string format;
  std::vector<std::string> warnings;
  bool whole = true;  ///< False if the row limit left rows unread.
  /// What a cell without a row stands for. Only unread rows can leave it open.
  std::optional<Absent> absent;
  std::uint64_t merged = 0;  ///< The rows that went into a cell that had one.
};

/// Streams the files, so that memory follows the entries. Throws `NeedsChoice` where a file is
/// ambiguous or a row cannot be read, and `Error` if all rows were read and none is left.
Imported importTables(const Spec& spec, std::optional<std::uint64_t> rowLimit = {},
                      const Job& job = {});

}  // namespace fibra::table

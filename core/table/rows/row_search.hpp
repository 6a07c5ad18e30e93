#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/records/table_run.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/tensor/mode.hpp"

/// From the cells of an imported tensor back to the rows of its files.
namespace fibra::table {

struct SourceRows {
  /// The columns of all files. If there are several, "file" comes first.
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;  ///< The first of those found, as they are written.
  std::uint64_t found = 0;
};

using CellFilter = std::function<bool(std::span<const Index>)>;

/// Throws if a file is gone, or has another size or time than when it was imported.
void checkUnchanged(const TableRun& run);

/// Streams the files as the import did, and finds the rows that went into the wanted cells. A row
/// with a label that `modes` lacks is in no cell.
SourceRows findRows(const Spec& spec, const Modes& modes, const CellFilter& wanted,
                    std::size_t most, const Job& job = {});

}  // namespace fibra::table

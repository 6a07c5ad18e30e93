#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fibra {

/// The rows that were left out for one reason.
struct DroppedRows {
  std::string reason;  ///< "dep_delay is empty or missing"
  std::uint64_t count = 0;
  std::string example{};  ///< Where the first is, and what it holds. It may be empty.

  bool operator==(const DroppedRows&) const = default;
};

/// A table as it was when it was read.
struct TableFile {
  std::string path;
  std::uint64_t bytes = 0;
  std::int64_t modified = 0;  ///< In nanoseconds from 1970.

  bool operator==(const TableFile&) const = default;
};

/// What became of the rows of imported tables. Each is used, or dropped for one reason.
struct TableRun {
  std::vector<TableFile> files;
  std::uint64_t rows = 0;  ///< Without titles, headers and blank rows.
  std::vector<DroppedRows> dropped;
  std::string timeZone;  ///< That times were binned in. Empty if none were.

  std::uint64_t rowsUsed() const {
    std::uint64_t used = rows;
    for (const DroppedRows& some : dropped) used -= some.count;
    return used;
  }
  bool operator==(const TableRun&) const = default;
};

}  // namespace fibra

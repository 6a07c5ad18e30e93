#pragma once

#include <span>
#include <string>

#include "fibra/table/arrow/module.hpp"
#include "fibra/table/preview.hpp"

/// A first choice of modes, from the first rows.
namespace fibra::table {

struct ColumnSample {
  std::string name;
  ColumnKind kind = ColumnKind::Text;
  Cells distinct{};        ///< Sorted, and without the empty cell.
  std::size_t filled = 0;  ///< Cells that are not empty.
  bool areNumbers = false;
  bool areWhole = true;
  bool hasDates = false;
  bool hasClocks = false;
  double days = 0;  ///< From the first time to the last.
};

ColumnSample sampleOf(std::string name, Cells cells);

/// A time by day and hour, and the columns whose few values recur most; a value if one is so named.
void propose(std::span<const ColumnSample> columns, Preview& preview);

/// For a few columns of labels, and then only columns of values. False for any other table.
/// `headedBySeries`: the first row shows it to be wide.
bool proposeWide(std::span<const ColumnSample> columns, bool headedBySeries, Preview& preview);

/// Whether two wide tables would fall on the same cells, and so are two samples.
bool overlap(std::span<const ColumnSample> first, std::span<const ColumnSample> second);

}  // namespace fibra::table

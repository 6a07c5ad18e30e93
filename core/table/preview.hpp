#pragma once

#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/records/table_run.hpp"
#include "fibra/table/spec.hpp"

namespace fibra::table {

enum class ColumnKind { Text, Number, Time };

struct ColumnPreview {
  std::string name;  ///< Unique. "column 3" where there is no heading.
  ColumnKind kind = ColumnKind::Text;
  std::size_t distinct = 0;  ///< Among the rows that were sampled.
  std::vector<Bin> bins;     ///< Those that suit it, `Bin::None` first.
};

/// The start of the first file, as an import would read it.
struct Preview {
  std::string format;  ///< "CSV, parted by semicolons", "Parquet"
  std::vector<ColumnPreview> columns;
  std::vector<std::vector<std::string>> rows;  ///< The first 100.
  std::size_t rowsSampled = 0;
  std::vector<std::string> notes;  ///< What was assumed, such as that there is no header.

  /// A sensible choice. Rows are counted where no value is proposed.
  std::vector<ModeSpec> proposedModes;
  std::string proposedValue;
  Shaping proposedShaping{};
  std::size_t parts = 1;  ///< The files or sheets that there are.

  Spec spec{};  ///< That it was asked for with.
};

/// Reads about a megabyte. The columns that `spec` names, if any, help to find the header.
Preview preview(const Spec& spec, const Job& job = {});

/// Whether a file is for importing, not for opening: a log, JSON Lines, Parquet, a workbook, one
/// named .csv or .tsv, or a folder that is not a 10x one.
bool looksLikeTable(const std::filesystem::path& path);

/// The warning "3 rows were dropped because …".
std::string sentenceFor(const DroppedRows& dropped);

/// The names that `Spec::timeZone` takes, sorted.
std::vector<std::string> timeZoneNames();

}  // namespace fibra::table

#include "fibra/table/output/table_writer.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/io/table_files.hpp"
#include "fibra/table/arrow/module.hpp"

namespace fibra {
namespace {

bool endsIn(const std::filesystem::path& path, const std::string& extension,
            bool mayBeGzipped = false) {
  const std::string name = lowerCase(path.filename().string());
  return name.ends_with(extension) || (mayBeGzipped && name.ends_with(extension + ".gz"));
}

void writeParquet(const Table& rows, const std::filesystem::path& path, const Job& job) {
  std::vector<table::WrittenColumn> columns;
  columns.reserve(rows.columns.size());
  for (const Column& column : rows.columns)
    columns.push_back({column.key, column.holdsNumbers(), column.at});
  replaceFile(path, [&](const std::filesystem::path& sibling) {
    try {
      table::arrowModule().writeParquet(sibling, columns, rows.rows, [&](double fraction) {
        job.report({"Writing", fraction});
        return !job.stop.stop_requested();
      });
    } catch (const std::runtime_error& error) {
      throw Error(formatted("Cannot write {}: {}", path.string(), error.what()));
    }
    job.throwIfStopped();
  });
}

}  // namespace

void checkTableFile(const std::filesystem::path& path) {
  if (endsIn(path, ".csv", true) || endsIn(path, ".tsv", true) || endsIn(path, ".xlsx") ||
      endsIn(path, ".parquet"))
    return;
  throw Error(
      formatted("Cannot write {}: a table is written as .csv or .tsv, each also with .gz, or as "
                ".xlsx or .parquet.",
                path.string()));
}

void writeTable(const Table& table, const std::filesystem::path& path, const Job& job) {
  checkTableFile(path);
  if (endsIn(path, ".parquet"))
    return writeParquet(inReadingOrder(table, SIZE_MAX, job), path, job);
  if (!endsIn(path, ".xlsx"))
    return writeTableText(table, path, endsIn(path, ".csv", true) ? ',' : '\t', job);
  Table sheet = table;
  sheet.caption = "Table";
  writeWorkbook({&sheet, 1}, path, job);
}

}  // namespace fibra

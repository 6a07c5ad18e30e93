#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// All that Fibra asks of Arrow. Arrow brings over a hundred libraries and 40 MB into a process,
/// so it sits in a module that is loaded when a table is first read. Failures are
/// `std::runtime_error`s with Arrow's own words.
namespace fibra::table {

using Cells = std::vector<std::string_view>;

/// Rows that can be read by columns.
class Grid {
 public:
  virtual ~Grid() = default;
  virtual std::size_t rows() const = 0;
  /// Replaces `cells` by a column's texts, which last as long as the grid.
  virtual void read(std::size_t column, Cells& cells) = 0;
};

struct CsvSyntax {
  char delimiter = ',';
  bool quotes = true;
  bool backslash = false;  ///< Within quotes, \" is a quotation mark. `findRowEnds` doubles it.
};

/// A row with another number of fields than the table has.
struct Misfit {
  std::size_t row = 0;  ///< From 0, among all the rows of the text.
  std::string text;
};

enum class ColumnType {
  Text,
  Typed,      ///< Numbers or times, which are given as a program writes them, durations in seconds.
  UtcTime,    ///< The same, for moments, which are given in UTC.
  SparkTime,  ///< The same, in the old type that does not say so.
};

struct Column {
  std::string name;
  ColumnType type = ColumnType::Text;
  std::string zone{};  ///< That a `UtcTime` belongs to.
  std::string unit{};  ///< From a line of units.
};

class ParquetFile {
 public:
  virtual ~ParquetFile() = default;
  /// Without those that cannot be given as text, such as lists.
  virtual const std::vector<Column>& columns() const = 0;
  virtual std::uint64_t rows() const = 0;
  /// The next rows, or null at the end. Only the `wanted` columns can be read of them, and these
  /// must be the same in each call. A null is an empty text.
  virtual std::unique_ptr<Grid> next(std::span<const std::size_t> wanted) = 0;
};

struct WrittenColumn {
  std::string name;
  bool holdsNumbers;
  /// Anything but the column's own type is a null.
  std::function<std::variant<std::monostate, double, std::string>(std::size_t row)> at;
};

class ArrowModule {
 public:
  virtual ~ArrowModule() = default;
  /// Rows that do not have `columns` fields go to `misfits`. An empty line is a row of empty ones.
  virtual std::unique_ptr<Grid> parseCsv(std::string_view text, CsvSyntax syntax,
                                         std::size_t columns,
                                         std::vector<Misfit>& misfits) const = 0;
  virtual std::vector<std::string> splitRow(std::string_view row, CsvSyntax syntax) const = 0;
  virtual std::unique_ptr<ParquetFile> openParquet(const std::filesystem::path& path) const = 0;
  /// It ends early, with a file of no use, once `goesOn(fraction)` is false.
  virtual void writeParquet(const std::filesystem::path& path,
                            std::span<const WrittenColumn> columns, std::size_t rows,
                            const std::function<bool(double)>& goesOn) const = 0;
};

/// Loads the module on first use.
const ArrowModule& arrowModule();

}  // namespace fibra::table

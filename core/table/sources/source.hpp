#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "fibra/records/table_run.hpp"
#include "fibra/table/arrow/module.hpp"
#include "fibra/table/spec.hpp"

namespace fibra::table {

/// Some rows of a file. It must not outlive its source.
class Batch : public Grid {
 public:
  struct FirstMisfit {
    std::size_t rowsBefore = 0;  ///< In the grid.
    std::string place{};
    std::string fault{};  ///< It quotes the row.
  };

  /// Must come first. It is the heavy work, and any thread may do it. A row may end early
  /// if it has the first `needed` fields.
  virtual void parse(std::size_t /*needed*/) {}
  /// Whether it ends a text file, where people add their totals.
  virtual bool endsText() const { return false; }
  /// "line 12"
  virtual std::string place(std::size_t row) const = 0;
  /// The rows that are left out of the grid for their number of fields.
  virtual std::size_t misfits() const { return 0; }
  virtual FirstMisfit firstMisfit() const { return {}; }
};

/// One table among those that are imported: a file, or a sheet of one.
struct Part {
  std::filesystem::path path;
  std::string sheet{};
  std::string label{};  ///< Its stem, or the name of its sheet.
  /// The columns in its folders' names, as Hive writes them: year=2024.
  std::vector<std::pair<std::string, std::string>> keys{};
};

/// A table, read once from front to back.
class Source {
 public:
  struct Facts {
    std::filesystem::path path;
    std::string format{};
    std::vector<Column> columns{};     ///< Their names are unique.
    std::vector<std::string> notes{};  ///< What was assumed. Reading may add to them.
    char delimiter = 0;                ///< 0 unless the file is text.
    bool headerIsGuess = false;        ///< Nothing tells the first row from the others.
    bool headsWideTable = false;  ///< A series, such as years, stands above columns of numbers.
    bool guardsFormulas = false;  ///< An apostrophe may mark a label as text.
    std::size_t madeColumns = 0;  ///< The last ones, whose rows are not the file's.
  };

  virtual ~Source() = default;

  const Facts& facts() const { return facts_; }
  /// By heading, in any letter case, or by number. Throws if there is none.
  std::size_t find(const std::string& column) const;
  std::optional<std::size_t> lookUp(const std::string& column) const;

  /// Null at the end. `wanted` lists, rising, the columns to be read, the same in each call.
  virtual std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) = 0;
  virtual double fractionRead() const = 0;

 protected:
  Facts facts_;
};

/// With the part's keys, and its label if the files are a mode, as further columns. Those that
/// `spec` names help to find the header.
std::unique_ptr<Source> openSource(const Part& part, const Spec& spec);
std::unique_ptr<Source> openText(const std::filesystem::path& path, const Spec& spec);
std::unique_ptr<Source> openParquet(const std::filesystem::path& path);
std::unique_ptr<Source> openJsonLines(const std::filesystem::path& path, const Spec& spec);
/// A row for each value of a wide table. It adds columns for the headings' modes and the value.
std::unique_ptr<Source> melted(std::unique_ptr<Source> wide, const Spec& spec);
/// A wide table that has no column of this name numbers its rows under it.
inline constexpr std::string_view kRowNumber = "row";

bool isParquet(const std::filesystem::path& path);

/// Numbers the headings that are blank or repeated.
std::vector<Column> uniquelyNamed(std::vector<Column> columns);

/// The columns of the filters, then of the modes, then of the value.
std::vector<std::string> columnsUsed(const Spec& spec);

}  // namespace fibra::table

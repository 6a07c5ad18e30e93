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

/// A CSV or Parquet file, read once from front to back.
class Source {
 public:
  struct Facts {
    std::filesystem::path path;
    std::string format{};
    std::vector<Column> columns{};     ///< Their names are unique.
    std::vector<std::string> notes{};  ///< What was assumed. Reading may add to them.
    char delimiter = 0;                ///< 0 unless the file is text.
    bool headerIsGuess = false;        ///< Nothing tells the first row from the others.
  };

  virtual ~Source() = default;

  const Facts& facts() const { return facts_; }
  /// By heading, in any letter case, or by number. Throws if there is none.
  std::size_t find(const std::string& column) const;

  /// Null at the end. `wanted` lists, rising, the columns to be read, the same in each call.
  virtual std::unique_ptr<Batch> next(std::span<const std::size_t> wanted) = 0;
  virtual double fractionRead() const = 0;

 protected:
  Facts facts_;
};

/// The columns that `spec` names help to find the header.
std::unique_ptr<Source> openSource(const std::filesystem::path& path, const Spec& spec);
std::unique_ptr<Source> openCsv(const std::filesystem::path& path, const Spec& spec);
std::unique_ptr<Source> openParquet(const std::filesystem::path& path);

/// Numbers the headings that are blank or repeated.
std::vector<Column> uniquelyNamed(std::vector<Column> columns);

/// The columns of the filters, then of the modes, then of the value.
std::vector<std::string> columnsUsed(const Spec& spec);

}  // namespace fibra::table

#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "fibra/table/cells/cell_reader.hpp"
#include "fibra/table/rows/row_filter.hpp"
#include "fibra/table/rows/totals.hpp"
#include "fibra/table/sources/source.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::table {

/// The file as it is now.
TableFile stampOf(const std::filesystem::path& path);

/// A checked `Spec`, bound to its files. Each filter, each mode and the value is one *use* of a
/// column, numbered in that order.
struct Plan {
  struct File {
    Part part;
    Source::Facts facts;
    TableFile stamp;
    std::vector<std::size_t> columnOf{};     ///< By use.
    std::vector<std::size_t> wanted{};       ///< The same columns, rising and each once.
    std::vector<Conventions> conventions{};  ///< By use.
    std::set<TotalMarks> totals{};           ///< The doubtful marks whose rows proved to be totals.
  };

  /// Looks at the start of every file, so that a missing column is reported before any is read.
  explicit Plan(const Spec& given);

  std::unique_ptr<Source> open(const Part& part) const;
  /// The two modes in which a row counts both ways, if any.
  std::optional<std::array<std::size_t, 2>> undirected() const;
  /// Whether a row without a value still stands for its labels, as in any array that is listed.
  bool listsCells() const { return !spec.value.empty() && heading(uses() - 1) == "value"; }

  std::size_t uses() const { return files[0].columnOf.size(); }
  std::size_t useOfMode(std::size_t mode) const { return spec.filters.size() + mode; }
  /// As the first file has it.
  const std::string& heading(std::size_t use) const {
    return files[0].facts.columns[files[0].columnOf[use]].name;
  }
  /// Null unless the use is a mode's.
  const ModeSpec* modeOf(std::size_t use) const;
  /// "dep_delay is missing"
  std::string reasonFor(std::size_t use, Fate fate) const;

  Spec asked;
  Spec spec;  ///< With the modes and the value that its shaping makes, and no `Bin::Category`.
  std::vector<ModeSpec> givenModes;  ///< The same modes, with that bin.
  Clock clock;
  std::vector<RowFilter> filters;
  std::vector<File> files;
  std::vector<std::string> notes;

 private:
  File bind(const Part& part) const;
  void add(File file);
  bool isBinnedAsTime(std::size_t use) const;
  void noteDoubts(std::size_t use);
};

}  // namespace fibra::table

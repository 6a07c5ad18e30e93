#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>

#include "fibra/base/error.hpp"
#include "fibra/io/read.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/time/clock.hpp"

namespace fibra::table {

/// The ways in which a column may be read, in one matter.
struct Convention {
  enum class Origin {
    Open,   ///< Each cell has spoken for itself so far.
    Found,  ///< The column was searched for cells that decide.
    Given,  ///< By the user, or by the file's format.
  };
  Ways ways = kAllWays;
  Origin origin = Origin::Open;
  Ways allowed = kAllWays;  ///< A cell that has none of these cannot be read.
};

struct Conventions {
  std::array<Convention, 3> byMatter{};
  bool utc = false;  ///< Times that name no zone are in UTC.
  int firstYear = kUsualFirstYear;

  Convention& operator[](Matter matter) { return byMatter[static_cast<std::size_t>(matter)]; }
};

/// A cell that ends the import. Whoever knows its place adds that.
class BadCell : public Error {
 public:
  enum class Kind { Invalid, NotUtf8, Ambiguous };

  BadCell(const std::string& message, Kind fault, Matter about = {})
      : Error(message), kind(fault), matter(about) {}

  Kind kind;
  Matter matter;  ///< Of an ambiguous cell.
};

struct LocalTime {
  double seconds = 0;  ///< From 1970, on the import's clock.
  bool hasDate = true;
  double latest = 0;  ///< Later than `seconds` if its abbreviation may be several zones.
};

/// What the times that were read have shown.
struct TimesSeen {
  std::bitset<100> shortYears;  ///< Those written with two digits.
  bool awayFromUtc = false;     ///< One names another zone.
};

/// The question to ask when the result depends on what a cell's abbreviation stands for.
NeedsChoice zoneQuestion(std::string_view cell);

/// Reads the cells of one column of one file. A cell that cannot be read gives nothing, and one
/// that the conventions do not settle throws `BadCell`.
class CellReader {
 public:
  CellReader(Conventions conventions, Clock clock)
      : conventions_(conventions), clock_(std::move(clock)) {}

  std::optional<double> number(std::string_view cell);
  std::optional<LocalTime> time(std::string_view cell);
  static std::string text(std::string_view cell);
  const TimesSeen& seen() const { return seen_; }

 private:
  std::optional<int> choose(const Readings& readings, std::string_view cell);

  Conventions conventions_;
  Clock clock_;
  TimesSeen seen_;
};

}  // namespace fibra::table

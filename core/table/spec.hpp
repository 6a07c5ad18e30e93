#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// What a user asks of an import.
namespace fibra::table {

enum class Bin {
  None,
  Category,  ///< As `None`, for numbers that are names.
  Year,
  Month,
  Week,
  Day,
  Hour,
  Minute,
  Second,
  Duration,  ///< Of `ModeSpec::width` seconds.
  HourOfDay,
  Weekday,
  Log10,
  Width
};

struct BinName {
  Bin bin;
  std::string_view key;    ///< "hour-of-day"
  std::string_view label;  ///< "Hour of day"
};
/// In the order of `Bin`.
std::span<const BinName> binNames();
inline constexpr std::string_view kBinsInWords =
    "year, month, week, day, hour, minute, second, hour-of-day, weekday, log10, width=N, "
    "width=15min or category";
inline bool binsTimes(Bin bin) { return bin >= Bin::Year && bin <= Bin::Weekday; }
inline bool hasWidth(Bin bin) { return bin == Bin::Width || bin == Bin::Duration; }

/// A column is named by its heading, in any letter case, or by its number from 1.
struct ModeSpec {
  std::string column;
  Bin bin = Bin::None;
  double width = 0;         ///< For `Bin::Width` and `Bin::Duration`.
  int shared = 0;           ///< Modes with the same number, other than 0, get one set of labels.
  bool undirected = false;  ///< Of two modes that share their labels: a row counts both ways.

  bool operator==(const ModeSpec&) const = default;
};

enum class Comparison { Equal, Unequal, Less, AtMost, Greater, AtLeast, Contains };

struct ComparisonName {
  Comparison comparison;
  std::string_view key;    ///< ">="
  std::string_view label;  ///< "is at least"
};
/// In the order of `Comparison`.
std::span<const ComparisonName> comparisonNames();

/// A row is kept if it passes every filter.
struct Filter {
  std::string column;
  Comparison comparison = Comparison::Equal;
  /// A text, number or time. For Equal and Unequal, a list of them: "JFK,LGA".
  std::string operand;

  bool operator==(const Filter&) const = default;
};

enum class Aggregate { Count, Sum, Mean, Min, Max, Presence };
enum class DateOrder { DayFirst, MonthFirst, YearFirst };
/// What a time that is written as a number counts.
enum class TimeUnit {
  Seconds,
  Milliseconds,
  Microseconds,
  Nanoseconds,
  SpreadsheetDays,
  Digits,       ///< 20200304; also 200304, if the column shows that to be a day.
  ShortDigits,  ///< 200304 is a day.
};
/// What a cell without a row stands for.
enum class Absent { Zero, Unknown };
/// What becomes of the rows that are marked as totals.
enum class Totals { Drop, Keep };
/// Whether 7.0 is the label 7.
enum class Labels { Numbers, Typed };
/// `Doubled` is CSV's own way to write a quotation mark within quotes.
enum class Escape { Doubled, Backslash };

/// How a text file is written. What is left unset is worked out from the file.
struct Dialect {
  std::optional<char> delimiter{};
  std::optional<bool> header{};
  std::optional<std::size_t> skip{};  ///< The lines above the table.
  std::optional<char> decimal{};
  std::optional<DateOrder> dateOrder{};
  std::string encoding{};  ///< Empty for UTF-8.
  std::optional<TimeUnit> timeUnit{};
  bool quotes = true;  ///< False takes a quotation mark for a character like any other.
  std::optional<Escape> escape{};
  std::optional<int> firstYear{};  ///< Of the hundred that two digits can stand for.
  std::string abbreviations{};     ///< The zone that CST, IST and the like belong to.
  std::string separator{};         ///< In place of a `delimiter`: any text, or `kBlanks`.
  std::string sheet{};             ///< Of a workbook, or `kEverySheet`.
};

inline constexpr std::string_view kBlanks = " \t";  ///< Any run of these.
inline constexpr std::string_view kEverySheet = "*";

/// Modes that are not made of a column. That of the files comes first, and the headings' last.
struct Shaping {
  std::string filesAs{};
  /// Set for a wide table, whose unused columns hold the values: one mode, or two with `split`.
  std::vector<ModeSpec> columnsAs{};
  std::string split{};
  std::filesystem::path
      splitLabels{};                  ///< A table whose first column lists the first one's labels.
  std::vector<std::string> except{};  ///< Columns that hold no values.
  std::string rowsAs{};               ///< A name for the first mode that is made of a column.

  bool isWide() const { return !columnsAs.empty(); }
};

struct Spec {
  std::vector<std::filesystem::path> files;  ///< Or folders of them.
  std::vector<ModeSpec> modes{};
  std::vector<Filter> filters{};
  std::string value{};  ///< The column to aggregate, if any.
  Aggregate aggregate = Aggregate::Count;
  std::string timeZone{};      ///< If empty, each time keeps its own clock.
  std::uint64_t minCount = 1;  ///< Unbinned labels with fewer rows are dropped.
  Dialect dialect{};
  bool dropBadRows = false;  ///< Else a row that cannot be read stops the import.
  std::optional<Absent> absent{};
  std::optional<Totals> totals{};
  std::optional<Labels> labels{};
  Shaping shaping{};
};

/// "time_hour:day", "distance:width=100". They throw for text that is neither.
ModeSpec parseMode(std::string_view text);
std::string textOf(const ModeSpec& mode);
/// Makes the bin `Width` for "2.5", and `Duration` for "15min".
void setWidth(ModeSpec& mode, std::string_view text);
std::string widthText(const ModeSpec& mode);
/// What a binned mode's name ends in: " (hour of day)".
std::string suffixOf(const ModeSpec& mode);
/// With the bin that its name ends in, if any.
ModeSpec modeNamed(const std::string& heading);
/// "dep_delay>=15", "origin=JFK,LGA", "name~smith"
Filter parseFilter(std::string_view text);
std::string textOf(const Filter& filter);

}  // namespace fibra::table

#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

/// Rows that hold the sum of other rows, and would count them twice.
namespace fibra::table {

enum class TotalMark : std::uint8_t {
  None,
  Doubtful,  ///< "All", "North total": as often a label like any other.
  Total,
  Subtotal,
};

TotalMark totalMarkOf(std::string_view cell);

/// Two bits for each column of a row's labels. Rows that are marked alike add up to one total.
using TotalMarks = std::uint64_t;
/// Of a last row without a label, and of one with "Total" in another column. Both are doubtful.
inline constexpr TotalMarks kUnlabelled = TotalMarks{1} << 62;
inline constexpr TotalMarks kMarkedElsewhere = TotalMarks{1} << 60;

/// Whether the row calls itself a total in so many words.
inline bool isOutspoken(TotalMarks marks) { return (marks & 0xAAAAAAAAAAAAAAAA) != 0; }

/// The values of a file's rows, by their marks.
struct TotalSums {
  struct Group {
    std::uint64_t rows = 0;
    double sum = 0;
    double magnitude = 0;
    std::string place{};  ///< Of the first: line 5, "Total"

    void add(const Group& more);
  };

  std::map<TotalMarks, Group> groups;

  /// The doubtful marks whose rows add up to what the unmarked rows do.
  std::set<TotalMarks> proven() const;
  /// Rows that call themselves totals and do not add up to the others. Null if there are none.
  const Group* unproven() const;
};

}  // namespace fibra::table

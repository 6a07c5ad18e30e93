#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/table/cells/cell_reader.hpp"
#include "fibra/table/spec.hpp"

namespace fibra::table {

/// What becomes of a row, for the sake of one cell.
enum class Fate : std::uint8_t { Kept, Missing, Unreadable, Excluded };

/// Compares as numbers or as times where the operand is one, and else as text in natural order.
/// A date stands for its whole day, and a month for the whole month.
class RowFilter {
 public:
  /// With `ofTimes`, an operand such as 2024 is a year and not a number. Throws if one that must
  /// be ordered is an ambiguous or impossible date.
  RowFilter(const Filter& filter, const Dialect& dialect, Clock clock, bool ofTimes = false);

  Fate judge(std::string_view cell, CellReader& reader) const;

  bool readsNumbers() const;
  bool readsTimes() const;

 private:
  struct Operand {
    std::string text;
    std::optional<double> number{};
    std::optional<double> start{};  ///< On the zone's clock.
    double length = 0;
    bool hasDate = true;  ///< Else it is compared with the time of day.
  };

  /// Below, at or above 0, unless the cell is not of the operand's kind.
  static std::optional<int> compare(std::string_view cell, const Operand& operand,
                                    CellReader& reader);

  Comparison comparison_;
  std::vector<Operand> operands_;
};

}  // namespace fibra::table

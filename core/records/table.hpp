#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "fibra/tensor/scan.hpp"

namespace fibra {

/// Nothing, a number or a text.
using Datum = std::variant<std::monostate, double, std::string>;

struct Column {
  enum class Type {
    Label,     ///< A user's text, which must stay text.
    Word,      ///< One of Fibra's own.
    Position,  ///< The label of an index that has only its number.
    Count,
    Exact,  ///< A value of the data, to be shown with all its digits.
    Real,
    Share,  ///< Shown as a percentage.
    Seconds,
    Truth,  ///< 1 or 0, shown as yes or no.
  };

  std::string key;      ///< In files and in JSON.
  std::string heading;  ///< For people.
  Type type = Type::Real;
  /// Several threads may call these two.
  std::function<Datum(std::size_t row)> at{};
  std::function<double(std::size_t row)> rank{};  ///< What it sorts by, if not by itself.
  std::string help{};
  /// Set if all its texts are among these.
  std::shared_ptr<const std::vector<std::string>> vocabulary{};

  bool holdsNumbers() const { return type >= Type::Count; }
};

struct RowOrder {
  std::size_t column = 0;
  bool falling = true;

  bool operator==(const RowOrder&) const = default;
};

/// Named, typed columns. A row is worked out when it is asked for, so a table of every entry costs
/// no memory. The columns share the ownership of what they read.
struct Table {
  std::size_t rows = 0;
  std::vector<Column> columns{};
  std::string caption{};
  /// In which it is to be read, if not as it stands.
  std::optional<RowOrder> order{};
  /// The slice or the cell that a row is about, if any.
  std::function<Slices(std::size_t row)> place{};

  /// A key that is taken gets a number.
  void add(Column column);
  /// Adds the labels of the mode at `position`. They sort in the mode's order.
  void addLabels(const Mode& mode, std::size_t position,
                 const std::function<Index(std::size_t)>& index);
};

using TablePtr = std::shared_ptr<const Table>;

using TableRows = std::vector<std::vector<Datum>>;
/// A short table that holds its rows. The columns need no `at`.
Table tableOf(std::vector<Column> columns, TableRows rows);

/// The first `most` rows in that order. Equal rows keep theirs, and empty ones come last.
std::vector<std::size_t> sortRows(const Table& table, RowOrder order, std::size_t most,
                                  const Job& job = {});
/// Has those rows, as they are listed.
Table selectRows(const Table& table, std::vector<std::size_t> rows);
/// The first `most` rows as they are to be read.
Table inReadingOrder(const Table& table, std::size_t most = SIZE_MAX, const Job& job = {});

/// As people read it.
std::string formatDatum(const Datum& datum, Column::Type type);

}  // namespace fibra

#pragma once

#include <optional>
#include <string_view>

#include "fibra/base/job.hpp"
#include "fibra/tensor/attribute.hpp"

namespace fibra::table {

/// Gathers one column's cell for each label of a mode, from any number of rows.
class LabelCells {
 public:
  LabelCells(std::string name, Index labels) : name_(std::move(name)), places_(labels) {}

  /// A cell that is missing adds nothing. One that differs from an earlier one is a conflict.
  void add(Index label, std::string_view cell);
  bool hasConflicts() const { return !conflicts_.empty(); }

  /// Numbers if all the cells are, and else a category. A label in conflict has no value, and
  /// `warnings` then say so. Where both can be read, `decimalComma` decides.
  Attribute finish(const Mode& mode, bool decimalComma, std::vector<std::string>& warnings) const;

 private:
  struct Place {
    std::uint64_t start : 47 = 0;
    std::uint64_t length : 16 = 0;
    std::uint64_t conflicts : 1 = 0;
  };

  std::string_view cellOf(Index label) const;
  std::optional<std::vector<double>> numbers(bool decimalComma) const;

  std::string name_;
  std::string bytes_;
  std::vector<Place> places_;
  std::vector<Index> conflicts_;
  std::string firstConflict_;  ///< Its two cells.
};

}  // namespace fibra::table

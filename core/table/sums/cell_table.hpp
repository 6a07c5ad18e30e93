#pragma once

#include <cstdint>
#include <span>

#include "fibra/base/buffer.hpp"
#include "fibra/table/spec.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::table {

/// Aggregates rows by cell, in a hash table. Cells are numbered as they first come.
class CellTable {
 public:
  CellTable(std::size_t order, Aggregate aggregate);

  /// `positions` has `order` indices for each row. `values` has one, unless rows are counted.
  /// Throws `DoesNotFit` rather than outgrow the machine's memory.
  void add(std::span<const Index> positions, std::span<const double> values);
  /// Frees what only `add` needs.
  void close() { slots_ = Buffer<std::uint64_t>(); }

  std::size_t size() const { return rows_.size(); }
  std::span<const Index> position(std::size_t cell) const {
    return {&positions_[cell * order_], order_};
  }
  std::uint64_t rows(std::size_t cell) const { return rows_[cell]; }
  double value(std::size_t cell) const;

 private:
  std::size_t cellAt(const Index* position, std::uint64_t hash);
  void reserve(std::size_t cells);

  std::size_t order_;
  Aggregate aggregate_;
  /// 0, or the top of a cell's hash over its number from 1. At most half are filled.
  Buffer<std::uint64_t> slots_;
  Buffer<Index> positions_;
  Buffer<std::uint64_t> rows_;
  Buffer<double> values_;
};

}  // namespace fibra::table

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fibra/models/cp_model.hpp"
#include "fibra/tensor/scan.hpp"

/// Between a tensor's entries, their cells, and a model of it.
namespace fibra {

using Cell = std::vector<Index>;

Cell cellOf(const SparseTensor& tensor, std::size_t entry);
/// The first entry that does not come before the cell; it may be the number of entries.
std::size_t entryFrom(const SparseTensor& tensor, std::span<const Index> cell);
std::optional<std::size_t> findEntry(const SparseTensor& tensor, std::span<const Index> cell);

/// What one component gives to a cell.
double partOf(const CpModel& model, std::size_t component, std::span<const Index> cell);

/// How many entries stand for a component.
inline constexpr std::size_t kEntriesBehind = 500;

/// The entries to which a component gives the most, by falling magnitude. Those to which it gives
/// nothing are left out.
std::vector<std::size_t> entriesBehind(const SparseTensor& tensor, const CpModel& model,
                                       std::size_t component, std::size_t most,
                                       const Job& job = {});

}  // namespace fibra

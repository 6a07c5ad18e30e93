#include "fibra/models/entries.hpp"

#include <cmath>
#include <ranges>

#include "fibra/tensor/ranking.hpp"

namespace fibra {

std::vector<Index> cellOf(const SparseTensor& tensor, std::size_t entry) {
  std::vector<Index> cell(tensor.order());
  for (std::size_t n = 0; n < cell.size(); ++n) cell[n] = tensor.indices(n)[entry];
  return cell;
}

std::size_t entryFrom(const SparseTensor& tensor, std::span<const Index> cell) {
  const auto before = [&](std::size_t entry) {
    for (std::size_t n = 0; n < cell.size(); ++n) {
      if (const Index index = tensor.indices(n)[entry]; index != cell[n]) return index < cell[n];
    }
    return false;
  };
  const auto entries = std::views::iota(std::size_t{0}, tensor.entryCount());
  return static_cast<std::size_t>(std::ranges::partition_point(entries, before) - entries.begin());
}

std::optional<std::size_t> findEntry(const SparseTensor& tensor, std::span<const Index> cell) {
  const std::size_t entry = entryFrom(tensor, cell);
  if (entry < tensor.entryCount() && std::ranges::equal(cellOf(tensor, entry), cell)) return entry;
  return std::nullopt;
}

double partOf(const CpModel& model, std::size_t component, std::span<const Index> cell) {
  double part = model.weights[component];
  for (std::size_t n = 0; n < cell.size(); ++n) part *= model.factors[n](cell[n], component);
  return part;
}

std::vector<std::size_t> entriesBehind(const SparseTensor& tensor, const CpModel& model,
                                       std::size_t component, std::size_t most, const Job& job) {
  const auto strength = [&](std::size_t entry) -> double {
    double part = model.weights[component];
    for (std::size_t n = 0; n < model.order(); ++n)
      part *= model.factors[n](tensor.indices(n)[entry], component);
    return part != 0 ? std::abs(part) : NAN;
  };
  return highestOf(tensor.entryCount(), most, strength, job);
}

}  // namespace fibra

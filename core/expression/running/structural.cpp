#include <algorithm>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/expression/running/cells.hpp"
#include "fibra/expression/running/kernels.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/multiply/unfolding.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::expression {
namespace {

constexpr std::size_t kTaskEntries = 1 << 15;

TensorPtr constant(const Step& step) {
  Coordinates entries(step.variables.size());
  if (step.body->op == Op::Identity) {
    entries.values.assign(step.variables[0]->length, 1);
    for (Buffer<Index>& column : entries.indices) {
      column.resize(entries.values.size());
      std::iota(column.begin(), column.end(), 0);
    }
  }
  return shared(storedModes(step.variables), std::move(entries));
}

Buffer<double> permutedCells(const SparseTensor& tensor, const IndexVariables& from,
                             const IndexVariables& to) {
  // Two groups of modes that change places are a matrix's transpose.
  IndexVariables rotated = from;
  const auto split = static_cast<std::ptrdiff_t>(placeOf(from, to[0]));
  std::ranges::rotate(rotated, rotated.begin() + split);
  if (rotated == to) {
    const std::uint64_t rows = cellsOf(lengthsOf({from.begin(), from.begin() + split}));
    return transposedBlocks(tensor.values(), rows, tensor.entryCount() / rows);
  }
  const Domain domain(to, nullptr);
  const Strides strides(to, from);
  Buffer<double> values(domain.cells);
  parallelBlocks(values.size(), kTaskEntries, [&](std::size_t begin, std::size_t end) {
    Block block(domain);
    for (std::size_t first = begin; first < end; first += kBlockCells) {
      block.moveTo(first, std::min(kBlockCells, end - first));
      block.gather(tensor.values().data(), strides, &values[first]);
    }
  });
  return values;
}

TensorPtr arranged(const Step& step, const SparseTensor& tensor, const Job& job) {
  const IndexVariables& from = step.inputs[0].variables;
  Modes modes = storedModes(step.variables);
  if (tensor.isFull())
    return shared(SparseTensor::full(modes, permutedCells(tensor, from, step.variables)));
  if (tensor.order() == 2 && !sizeOf(tensor).hypersparse())
    return shared(SparseTensor::fromRows(modes, transposed(rowsOf(tensor))));
  Coordinates entries;
  for (const std::size_t mode : placesOf(from, step.variables))
    entries.indices.emplace_back(tensor.indices(mode).begin(), tensor.indices(mode).end());
  entries.values.assign(tensor.values().begin(), tensor.values().end());
  return shared(std::move(modes), std::move(entries), Job{job.stop});
}

TensorPtr diagonal(const Step& step, const SparseTensor& tensor) {
  const IndexVariables& variables = step.inputs[0].variables;
  const std::vector<std::size_t> firsts = placesOf(variables, variables);
  Coordinates all = entriesWhere(tensor, [&](std::size_t e) {
    for (std::size_t n = 0; n < variables.size(); ++n) {
      if (tensor.indices(n)[e] != tensor.indices(firsts[n])[e]) return false;
    }
    return true;
  });
  Coordinates entries;
  for (const std::size_t mode : placesOf(variables, step.variables))
    entries.indices.push_back(std::move(all.indices[mode]));
  entries.values = std::move(all.values);
  return shared(storedModes(step.variables), std::move(entries));
}

/// Each task merges some entries of A with those of B that lie among them.
TensorPtr positionsOfBoth(const SparseTensor& a, const SparseTensor& b) {
  const std::size_t order = a.order();
  std::vector<std::pair<const Index*, const Index*>> columns(order);
  for (std::size_t n = 0; n < order; ++n) columns[n] = {a.indices(n).data(), b.indices(n).data()};
  const auto compare = [&](std::size_t e, std::size_t f) {
    for (const auto& [ofA, ofB] : columns) {
      if (ofA[e] != ofB[f]) return ofA[e] < ofB[f] ? -1 : 1;
    }
    return 0;
  };
  const auto firstFrom = [&](std::size_t e) -> std::size_t {
    if (e == 0) return 0;
    if (e >= a.entryCount()) return b.entryCount();
    std::size_t low = 0;
    for (std::size_t high = b.entryCount(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      compare(e, middle) > 0 ? low = middle + 1 : high = middle;
    }
    return low;
  };
  std::vector<Coordinates> parts(a.entryCount() / kTaskEntries + 1, Coordinates(order));
  parallelFor(parts.size(), [&](std::size_t task) {
    std::size_t e = task * kTaskEntries;
    std::size_t f = firstFrom(e);
    const std::size_t endOfA = std::min(a.entryCount(), e + kTaskEntries);
    const std::size_t endOfB = firstFrom(e + kTaskEntries);
    Coordinates& part = parts[task];
    for (Buffer<Index>& column : part.indices) column.resize(endOfA - e + endOfB - f);
    std::size_t count = 0;
    for (; e < endOfA || f < endOfB; ++count) {
      const int side = e == endOfA ? 1 : f == endOfB ? -1 : compare(e, f);
      for (std::size_t n = 0; n < order; ++n)
        part.indices[n][count] = side <= 0 ? columns[n].first[e] : columns[n].second[f];
      e += side <= 0 ? 1 : 0;
      f += side >= 0 ? 1 : 0;
    }
    for (Buffer<Index>& column : part.indices) column.resize(count);
    part.values.assign(count, 1);
  });
  return shared(a.modes(), concatenated(parts, order));
}

}  // namespace

Coordinates concatenated(std::vector<Coordinates>& parts, std::size_t order) {
  std::vector<std::size_t> starts{0};
  for (const Coordinates& part : parts) starts.push_back(starts.back() + part.values.size());
  Coordinates all(order);
  all.values.resize(starts.back());
  for (Buffer<Index>& column : all.indices) column.resize(starts.back());
  parallelFor(parts.size(), [&](std::size_t n) {
    const Coordinates part = std::move(parts[n]);
    std::ranges::copy(part.values, all.values.data() + starts[n]);
    for (std::size_t mode = 0; mode < order; ++mode)
      std::ranges::copy(part.indices[mode], all.indices[mode].data() + starts[n]);
  });
  return all;
}

TensorPtr withoutZeros(const TensorPtr& tensor) {
  const auto values = tensor->values();
  if (std::ranges::find(values, 0.0) == values.end()) return tensor;
  return keepEntries(*tensor, [values](std::size_t e) { return values[e] != 0; });
}

TensorPtr runStructural(const Step& step, Tensors inputs, const Job& job) {
  TraceEvent event{.name = step.kernel, .kind = EventKind::Copy};
  for (const TensorPtr& input : inputs)
    event.bytes += 2 * static_cast<std::uint64_t>(storageBytes(*input));
  const TraceScope scope(job.trace, std::move(event));
  switch (step.method) {
    case Method::Constant:
      return constant(step);
    case Method::Arrange:
      return arranged(step, *inputs[0], job);
    case Method::Diagonal:
      return diagonal(step, *inputs[0]);
    default:
      return inputs[0]->sharesPositionsWith(*inputs[1]) ? inputs[0]
                                                        : positionsOfBoth(*inputs[0], *inputs[1]);
  }
}

}  // namespace fibra::expression

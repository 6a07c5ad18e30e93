#include "fibra/cpu/dense/dense_tree.hpp"

#include <algorithm>

#include "fibra/base/parallel.hpp"
#include "fibra/cpu/dense/cell_grid.hpp"

namespace fibra::cpu {
namespace {

std::size_t cellsAlong(const Shape& shape, std::size_t first, std::size_t end) {
  std::size_t cells = 1;
  for (std::size_t n = first; n < end; ++n) cells *= shape[n];
  return cells;
}

/// The first of the right modes. Of cells, a left tuple costs more, as its sum ends across the
/// lanes.
std::size_t splitPoint(const Shape& shape, bool ofMask = false) {
  const auto cost = [&](std::size_t point) {
    return (ofMask ? 1 : 4) * cellsAlong(shape, 0, point) + cellsAlong(shape, point, shape.size());
  };
  std::size_t best = 1;
  for (std::size_t point = 2; point < shape.size(); ++point)
    best = cost(point) < cost(best) ? point : best;
  return best;
}

/// `Bits` for a matrix of these lengths, whose cell (i, j) is at i · steps[0] + j · steps[1].
template <class T>
Buffer<std::uint32_t> knownBits(const T* cells, std::array<std::size_t, 2> lengths,
                                std::array<std::size_t, 2> steps) {
  const std::size_t rows = lengths[0];
  Buffer<std::uint32_t> words((lengths[1] + Bits::kWordBits - 1) / Bits::kWordBits * rows);
  parallelBlocks(words.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
    for (std::size_t w = begin; w < end; ++w) {
      const std::size_t first = w / rows * Bits::kWordBits;
      const T* cell = cells + w % rows * steps[0] + first * steps[1];
      std::uint32_t word = 0;
      for (std::size_t b = 0; b < std::min(Bits::kWordBits, lengths[1] - first); ++b)
        word |= static_cast<std::uint32_t>(!isHole(cell[b * steps[1]])) << b;
      words[w] = word;
    }
  });
  return words;
}

}  // namespace

template <class T>
Buffer<T> denseCells(const SparseTensor& tensor, double scale, T absent) {
  constexpr std::size_t kBlock = 1 << 16;
  const Shape shape = tensor.shape();
  Buffer<T> cells(cellsOf(shape), absent);
  std::vector<std::span<const Index>> indices;
  for (std::size_t n = 0; n < shape.size() && !tensor.isFull(); ++n)
    indices.push_back(tensor.indices(n));
  parallelBlocks(tensor.entryCount(), kBlock, [&](std::size_t begin, std::size_t end) {
    for (std::size_t e = begin; e < end; ++e) {
      std::size_t cell = indices.empty() ? e : 0;
      for (std::size_t n = 0; n < indices.size(); ++n) cell = cell * shape[n] + indices[n][e];
      const auto value = static_cast<T>(tensor.values()[e] * scale);
      cells[cell] = value == 0 ? T{0} : value;
    }
  });
  return cells;
}

std::uint64_t treeNumbers(const Shape& shape) {
  const std::size_t point = splitPoint(shape);
  std::uint64_t numbers = std::ranges::max(shape);
  for (const std::uint64_t tuples :
       {cellsAlong(shape, 0, point), cellsAlong(shape, point, shape.size())})
    numbers +=
        std::max(tuples, std::min(tuples, 2 * CellGrid::kLeastSpan[1]) * CellGrid::kMostParts);
  for (const Index length : shape) numbers += length;
  return numbers;
}

template <class T>
DenseTree<T>::DenseTree(const T* cells, Shape shape, bool asMask, Trace* trace)
    : shape_(std::move(shape)), trace_(trace), factors_(shape_.size()) {
  const std::size_t point = splitPoint(shape_, asMask);
  sides_ = {Side{0, point, cellsAlong(shape_, 0, point)},
            Side{point, shape_.size(), cellsAlong(shape_, point, shape_.size())}};
  cells_ = {cells, sides_[1].tuples, sides_[0].tuples, sides_[1].tuples};
  if (!asMask) return;
  sides_[0].known = knownBits(cells, {cells_.rows, cells_.columns}, {cells_.columns, 1});
  sides_[1].known = knownBits(cells, {cells_.columns, cells_.rows}, {1, cells_.columns});
}

template <class T>
Strands<T> DenseTree<T>::editFactor(std::size_t mode, std::size_t rank) {
  const std::size_t side = mode < sides_[0].end ? 0 : 1;
  if (contracted_ != side || factors_[mode].size() != rank * shape_[mode]) contracted_.reset();
  factors_[mode].resize(rank * shape_[mode]);
  return {factors_[mode].data(), shape_[mode]};
}

template <class T>
void DenseTree<T>::setFactor(std::size_t mode, const T* rows, std::size_t stride,
                             std::size_t rank) {
  const Strands<T> columns = editFactor(mode, rank);
  for (std::size_t i = 0; i < shape_[mode]; ++i) {
    for (std::size_t r = 0; r < rank; ++r) columns[r][i] = rows[i * stride + r];
  }
}

template <class T>
void DenseTree<T>::forEachColumn(std::size_t rank, std::size_t work,
                                 const std::function<void(std::size_t)>& column) {
  parallelBlocks(rank, CellGrid::kTaskWork / 8 / work + 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t r = begin; r < end; ++r) column(r);
  });
}

/// From the last mode outwards: each index of a mode scales a copy of what is there.
template <class T>
void DenseTree<T>::khatriRao(std::size_t first, std::size_t end, std::size_t r, T weight,
                             T* out) const {
  std::size_t size = shape_[end - 1];
  for (std::size_t k = 0; k < size; ++k) out[k] = weight * factors_[end - 1][r * size + k];
  for (std::size_t n = end - 1; n-- > first; size *= shape_[n]) {
    for (std::size_t i = shape_[n]; i-- > 0;) {
      const T scale = factors_[n][r * shape_[n] + i];
      std::transform(out, out + size, out + i * size, [scale](T value) { return scale * value; });
    }
  }
}

template <class T>
void DenseTree<T>::fillTable(Side& side, std::size_t rank, std::span<const double> weights) {
  side.table.resize(rank * side.tuples);
  forEachColumn(rank, side.tuples, [&](std::size_t r) {
    khatriRao(side.first, side.end, r, weights.empty() ? 1 : static_cast<T>(weights[r]),
              &side.table[r * side.tuples]);
  });
}

template <class T>
std::size_t DenseTree<T>::contractCells(std::size_t side, std::size_t rank) {
  Side& own = sides_[side];
  const Side& other = sides_[1 - side];
  const CellGrid grid(cells_.rows, cells_.columns, rank, side);
  const std::size_t size = rank * own.tuples;
  own.table.resize(grid.cuts[1 - side] * size);
  parallelFor(grid.tasks(), [&](std::size_t task) {
    const Cells<T> block = grid.blockOf(cells_, task);
    const Strands<T> out{&own.table[grid.part(task, 1 - side) * size + grid.begin(task, side)],
                         own.tuples};
    for (std::size_t r = 0; r < rank; ++r)
      std::fill_n(out[r], side == 0 ? block.rows : block.columns, T{0});
    (side == 0 ? kernels_.addRowDots : kernels_.addColumnSums)(
        block, {&other.table[grid.begin(task, 1 - side)], other.tuples}, rank, out);
  });
  return grid.cuts[1 - side];
}

template <class T>
std::size_t DenseTree<T>::contractMask(std::size_t side, std::size_t rank) {
  // Enough rows to repay the tables, and few enough to keep their sums in the second cache.
  constexpr std::size_t kMaskRows = 1024;
  Side& own = sides_[side];
  const Side& other = sides_[1 - side];
  const std::size_t words = own.known.size() / own.tuples;
  const std::size_t blocks = (own.tuples + kMaskRows - 1) / kMaskRows;
  const std::size_t worth = own.tuples * other.tuples * rank / CellGrid::kTaskWork;
  const std::size_t parts =
      std::clamp<std::size_t>(std::min(worth, CellGrid::kMostParts) / blocks, 1, words / 8 + 1);
  own.table.resize(parts * rank * own.tuples);
  parallelFor(parts * blocks, [&](std::size_t task) {
    const std::size_t part = task / blocks;
    const std::size_t row = own.tuples * (task % blocks) / blocks;
    const std::size_t word = words * part / parts;
    const std::size_t column = word * Bits::kWordBits;
    kernels_.sumSubsets(
        {&own.known[word * own.tuples + row], own.tuples,
         own.tuples * (task % blocks + 1) / blocks - row,
         std::min(words * (part + 1) / parts * Bits::kWordBits, other.tuples) - column},
        {&other.table[column], other.tuples}, rank,
        {&own.table[part * rank * own.tuples + row], own.tuples});
  });
  return parts;
}

template <class T>
void DenseTree<T>::contract(std::size_t side, std::size_t rank) {
  contracted_.reset();  // A stop may leave both tables half written.
  Side& own = sides_[side];
  const bool mask = !own.known.empty();
  const std::uint64_t count = cells_.rows * cells_.columns;
  const TraceScope scope(trace_, {.name = mask ? "Partial Grams" : "Dense partial MTTKRP",
                                  .bytes = (mask ? count / 8 : count * sizeof(T)) +
                                           2 * rank * (cells_.rows + cells_.columns) * sizeof(T),
                                  .flops = mask ? count * rank / 4 : 2 * count * rank});
  fillTable(sides_[1 - side], rank);
  const std::size_t parts = mask ? contractMask(side, rank) : contractCells(side, rank);
  const std::size_t size = rank * own.tuples;
  for (std::size_t part = 1; part < parts; ++part) {
    for (std::size_t k = 0; k < size; ++k) own.table[k] += own.table[part * size + k];
  }
  contracted_ = side;
}

/// A column of X · K is a small array over its side's modes, which the other columns contract.
template <class T>
Strands<const T> DenseTree<T>::mttkrp(std::size_t mode, std::size_t rank) {
  const std::size_t own = mode < sides_[0].end ? 0 : 1;
  if (contracted_ != own) contract(own, rank);
  const Side& side = sides_[own];
  const std::size_t length = shape_[mode];
  const std::size_t before = cellsAlong(shape_, side.first, mode);
  const std::size_t after = cellsAlong(shape_, mode + 1, side.end);
  if (side.end - side.first == 1) return {side.table.data(), length};
  result_.assign(rank * length, 0);
  forEachColumn(rank, side.tuples, [&](std::size_t r) {
    Buffer<T> vector(std::max(before, after));
    Buffer<T> rest(mode > side.first && mode + 1 < side.end ? length * after : 0, 0);
    const T* array = &side.table[r * side.tuples];
    if (mode > side.first) {
      T* const sums = rest.empty() ? &result_[r * length] : rest.data();
      khatriRao(side.first, mode, r, 1, vector.data());
      kernels_.addColumnSums({array, length * after, before, length * after}, {vector.data(), 0}, 1,
                             {sums, 0});
      array = sums;
    }
    if (mode + 1 == side.end) return;
    khatriRao(mode + 1, side.end, r, 1, vector.data());
    kernels_.addRowDots({array, after, length, after}, {vector.data(), 0}, 1,
                        {&result_[r * length], 0});
  });
  return {result_.data(), length};
}

template <class T>
std::array<double, 2> DenseTree<T>::residuals(std::span<const double> weights) {
  const std::size_t rank = weights.size();
  const std::uint64_t count = cells_.rows * cells_.columns;
  const TraceScope scope(
      trace_,
      {.name = "Model at the cells", .bytes = count * sizeof(T), .flops = 2 * count * (rank + 2)});
  contracted_.reset();
  fillTable(sides_[0], rank, weights);
  fillTable(sides_[1], rank);
  const CellGrid grid(cells_.rows, cells_.columns, rank, 0);
  std::vector<std::array<double, 2>> parts(grid.tasks());
  parallelFor(parts.size(), [&](std::size_t task) {
    kernels_.addResiduals(
        grid.blockOf(cells_, task), {&sides_[0].table[grid.begin(task, 0)], cells_.rows},
        {&sides_[1].table[grid.begin(task, 1)], cells_.columns}, rank, parts[task].data());
  });
  std::array<double, 2> sums{};
  for (const auto& part : parts) sums = {sums[0] + part[0], sums[1] + part[1]};
  return sums;
}

template Buffer<float> denseCells(const SparseTensor&, double, float);
template Buffer<double> denseCells(const SparseTensor&, double, double);
template class DenseTree<float>;
template class DenseTree<double>;

}  // namespace fibra::cpu

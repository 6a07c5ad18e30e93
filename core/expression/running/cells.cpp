#include "fibra/expression/running/cells.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "fibra/multiply/outline.hpp"

namespace fibra::expression {
namespace {

/// Writes `valueOf(cell / run)` for the cells from `first` on.
template <class T, class ValueOf>
void fillRuns(std::uint64_t first, std::size_t count, std::uint64_t run, T* out, ValueOf valueOf) {
  std::uint64_t number = first / run;
  for (std::uint64_t done = 0, left = run - first % run; done < count; left = run) {
    const std::uint64_t length = std::min(left, count - done);
    std::fill_n(out + done, length, valueOf(number++));
    done += length;
  }
}

/// `lower_bound`, for a place that is probably near `begin`.
const Index* gallop(const Index* begin, const Index* end, Index wanted) {
  std::ptrdiff_t step = 1;
  for (; step < end - begin && begin[step - 1] < wanted; step *= 2) begin += step;
  return std::lower_bound(begin, begin + std::min(step, end - begin), wanted);
}

}  // namespace

Domain::Domain(const IndexVariables& variables, const SparseTensor* sparse)
    : loop(variables),
      driver(sparse),
      driverOrder(sparse ? sparse->order() : 0),
      runs(loop.size()) {
  for (std::size_t place = loop.size(); place-- > 0;) {
    runs[place] = cellsPerEntry;
    if (place >= driverOrder) cellsPerEntry = saturatedProduct(cellsPerEntry, loop[place]->length);
  }
  cells = saturatedProduct(driver != nullptr ? driver->entryCount() : 1, cellsPerEntry);
}

Strides::Strides(const IndexVariables& loop, const IndexVariables& variables) {
  std::uint64_t stride = 1;
  for (auto variable = variables.rbegin(); variable != variables.rend();
       stride *= (*variable++)->length) {
    if (holds(loop, *variable)) steps.emplace_back(placeOf(loop, *variable), stride);
  }
}

Block::Block(const Domain& domain)
    : domain_(domain), indices_(domain.loop.size() * kBlockCells), offsets_(kBlockCells) {}

void Block::moveTo(std::uint64_t first, std::size_t count) {
  first_ = first;
  count_ = count;
  made_.assign(domain_.loop.size(), nullptr);
}

const Index* Block::indices(std::size_t place) {
  if (made_[place] != nullptr) return made_[place];
  Index* out = &indices_[place * kBlockCells];
  const std::uint64_t run = domain_.runs[place];
  const Index length = domain_.loop[place]->length;
  if (place < domain_.driverOrder) {
    const Index* own = domain_.driver->indices(place).data();
    if (run == 1) return made_[place] = own + first_;
    fillRuns(first_, count_, run, out, [own](std::uint64_t entry) { return own[entry]; });
  } else if (run == 1) {
    for (std::uint64_t done = 0, index = first_ % length; done < count_; index = 0) {
      const std::uint64_t rising = std::min(length - index, count_ - done);
      std::iota(out + done, out + done + rising, static_cast<Index>(index));
      done += rising;
    }
  } else {
    fillRuns(first_, count_, run, out,
             [length](std::uint64_t number) { return static_cast<Index>(number % length); });
  }
  return made_[place] = out;
}

void Block::offsets(const Strides& strides, std::uint64_t* out) {
  const std::size_t count = count_;
  std::fill_n(out, count, 0);
  for (const auto [place, stride] : strides.steps) {
    const Index* own = indices(place);
    // A product of two 32-bit numbers is one vector instruction.
    if (const auto narrow = static_cast<Index>(stride); narrow == stride) {
      for (std::size_t k = 0; k < count; ++k) out[k] += std::uint64_t{own[k]} * narrow;
    } else {
      for (std::size_t k = 0; k < count; ++k) out[k] += own[k] * stride;
    }
  }
}

const double* Block::ofEntries(const double* values, double* out) const {
  if (domain_.cellsPerEntry == 1) return values + first_;
  fillRuns(first_, count_, domain_.cellsPerEntry, out,
           [values](std::uint64_t entry) { return values[entry]; });
  return out;
}

void Block::gather(const double* values, const Strides& strides, double* out) {
  if (strides.steps.size() == 1 && strides.steps[0].second == 1) {
    const Index* own = indices(strides.steps[0].first);
    for (std::size_t k = 0; k < count_; ++k) out[k] = values[own[k]];
    return;
  }
  offsets(strides, offsets_.data());
  for (std::size_t k = 0; k < count_; ++k) out[k] = values[offsets_[k]];
}

void Block::search(const SparseTensor& tensor, std::span<const std::size_t> places, double* out) {
  const std::size_t last = tensor.order() - 1;
  const bool byRows =
      last > 0 && !OperandSize{{tensor.length(0)}, tensor.entryCount()}.hypersparse();
  const std::uint64_t* rows = byRows ? tensor.sliceOffsets().data() : nullptr;
  std::array<const Index*, kMaxOrder> wanted{};
  std::array<const Index*, kMaxOrder> stored{};
  for (std::size_t n = 0; n <= last; ++n) {
    wanted[n] = indices(places[n]);
    if (n > 0 || !byRows) stored[n] = tensor.indices(n).data();
  }
  // What is left of the fibre that the cell before lay in.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  for (std::size_t k = 0; k < count_; ++k) {
    bool goesOn = k > 0 && wanted[last][k] >= wanted[last][k - 1];
    for (std::size_t n = 0; goesOn && n < last; ++n) goesOn = wanted[n][k] == wanted[n][k - 1];
    if (!goesOn) {
      begin = byRows ? rows[wanted[0][k]] : 0;
      end = byRows ? rows[std::size_t{wanted[0][k]} + 1] : tensor.entryCount();
      for (std::size_t n = byRows ? 1 : 0; n < last; ++n) {
        const auto [low, high] = std::equal_range(stored[n] + begin, stored[n] + end, wanted[n][k]);
        begin = low - stored[n];
        end = high - stored[n];
      }
    }
    const Index index = wanted[last][k];
    begin = (goesOn ? gallop(stored[last] + begin, stored[last] + end, index)
                    : std::lower_bound(stored[last] + begin, stored[last] + end, index)) -
            stored[last];
    out[k] = begin < end && stored[last][begin] == index ? tensor.values()[begin] : 0;
  }
}

}  // namespace fibra::expression

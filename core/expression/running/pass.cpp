#include <algorithm>
#include <atomic>
#include <numeric>

#include "fibra/base/parallel.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/expression/running/block_program.hpp"
#include "fibra/expression/running/kernels.hpp"

namespace fibra::expression {
namespace {

/// The cuts depend on the sizes alone, and partial sums are added in order. So the bits do not
/// depend on the threads.
constexpr std::uint64_t kLeastTaskCells = 32 * kBlockCells;
constexpr std::uint64_t kMostTasks = 1 << 14;
constexpr std::uint64_t kMostTables = 16;
constexpr std::size_t kShortestVectorRun = 16;

Buffer<double> zeros(std::size_t count) {
  Buffer<double> values(count);
  parallelBlocks(count, 1 << 16, [&](std::size_t begin, std::size_t end) {
    std::fill(&values[begin], values.data() + end, 0.0);
  });
  return values;
}

class Pass {
 public:
  Pass(const Step& step, Tensors inputs, const Job& job)
      : step_(step),
        job_(job),
        domain_(step.loop, step.driven ? inputs[0].get() : nullptr),
        program_(step, inputs, domain_),
        strides_(step.loop, step.variables),
        modes_(storedModes(step.variables)) {
    cutInto(kMostTasks);
  }

  TraceEvent event(Tensors inputs) const {
    double least = 0;
    for (const TensorPtr& input : inputs) least += storageBytes(*input);
    const std::uint64_t read = domain_.cells * program_.bytesRead();
    const std::uint64_t reread = read - std::min(read, static_cast<std::uint64_t>(least));
    return {.name = step_.kernel,
            .bytes = static_cast<std::uint64_t>(least + step_.resultBytes()) + reread,
            .flops = domain_.cells * (program_.flops() + (sums() ? 1 : 0)),
            .rereadBytes = reread};
  }

  TensorPtr run() {
    if (!sums() && !step_.driven) return shared(SparseTensor::full(modes_, valueOfEachCell()));
    if (!sums() && domain_.driverOrder == step_.loop.size() && !program_.searches())
      return shared(domain_.driver->withValues(valueOfEachCell()));
    if (step_.sketch.dense) return shared(SparseTensor::full(modes_, table()));
    if (sums() && addsIntoTable(cellCount(step_.variables), static_cast<double>(domain_.cells)))
      return nonzerosOf(table());
    return shared(modes_, emitted(), Job{job_.stop});
  }

 private:
  using Registers = BlockProgram::Registers;

  bool sums() const { return step_.variables.size() < step_.loop.size(); }
  std::size_t tasks() const { return (domain_.cells + taskCells_ - 1) / taskCells_; }

  void cutInto(std::uint64_t most) {
    taskCells_ = (domain_.cells / most / kLeastTaskCells + 1) * kLeastTaskCells;
  }

  void forEachBlock(const std::function<void(std::size_t task, Registers&)>& visit) const {
    std::vector<std::optional<Registers>> ofThread(availableThreads());
    std::atomic<std::uint64_t> done = 0;
    parallelFor(tasks(), [&](std::size_t task) {
      std::optional<Registers>& registers = ofThread[threadIndex()];
      if (!registers) registers.emplace(program_.makeRegisters());
      const std::uint64_t end = std::min(domain_.cells, (task + 1) * taskCells_);
      for (std::uint64_t first = task * taskCells_; first < end; first += kBlockCells) {
        job_.throwIfStopped();
        registers->block.moveTo(first, std::min<std::uint64_t>(kBlockCells, end - first));
        visit(task, *registers);
        if (!job_.onProgress || (first + kBlockCells) % kLeastTaskCells != 0) continue;
        const auto cells = static_cast<double>(done += kLeastTaskCells);
        // One thread reports for all.
        if (threadIndex() == 0)
          job_.report({step_.kernel, std::min(1.0, cells / static_cast<double>(domain_.cells))});
      }
    });
  }

  Buffer<double> valueOfEachCell() const {
    Buffer<double> values(domain_.cells);
    forEachBlock([&](std::size_t, Registers& registers) {
      program_.run(registers, &values[registers.block.first()]);
    });
    return values;
  }

  Buffer<double> table() {
    const bool inOrder =
        std::equal(step_.variables.begin(), step_.variables.end(), step_.loop.begin());
    return inOrder ? sumsOfRuns() : scatteredSums();
  }

  /// The cells of one sum follow one another. A task's first sum may have begun in an earlier task,
  /// so it is added afterwards.
  Buffer<double> sumsOfRuns() const {
    Buffer<double> result = zeros(cellsOf(shapeOf(modes_)));
    std::vector<std::pair<std::uint64_t, double>> heads(tasks());
    const auto add = [&](std::size_t task, std::uint64_t offset, const double* run,
                         std::size_t count) {
      (offset == heads[task].first ? heads[task].second : result[offset]) +=
          count < kShortestVectorRun ? std::accumulate(run, run + count, 0.0)
                                     : program_.kernels().sum(run, count);
    };
    const auto addRuns = [&](std::size_t task, const Block& block, const double* values,
                             const std::uint64_t* offsets) {
      if (block.first() == task * taskCells_) heads[task].first = offsets[0];
      for (std::size_t k = 0, end = 0, count = block.count(); k < count; k = end) {
        while (end < count && offsets[end] == offsets[k]) ++end;
        add(task, offsets[k], values + k, end - k);
      }
    };
    // The sums of a sparse tensor's slices need no indices: it knows where each slice starts.
    const bool bySlices = step_.driven && step_.variables.size() == 1 && domain_.cellsPerEntry == 1;
    const auto rows = bySlices ? domain_.driver->sliceOffsets() : std::span<const std::uint64_t>();
    const auto addRows = [&](std::size_t task, const Block& block, const double* values) {
      const std::uint64_t first = block.first();
      const std::uint64_t end = first + block.count();
      std::size_t row = std::ranges::upper_bound(rows, first) - rows.begin() - 1;
      if (first == task * taskCells_) heads[task].first = row;
      for (std::uint64_t e = first; e < end; e = rows[++row])
        add(task, row, values + (e - first), std::min(rows[row + 1], end) - e);
    };
    forEachBlock([&](std::size_t task, Registers& registers) {
      Block& block = registers.block;
      const double* values = step_.variables.empty() ? nullptr : program_.run(registers);
      if (values == nullptr) {
        heads[task].second += program_.total(registers);
      } else if (!rows.empty()) {
        addRows(task, block, values);
      } else {
        std::uint64_t offsets[kBlockCells];
        block.offsets(strides_, offsets);
        addRuns(task, block, values, offsets);
      }
    });
    for (const auto& [offset, head] : heads) result[offset] += head;
    return result;
  }

  /// Each task has a table of its own, so there are no more tasks than the cells can pay for.
  Buffer<double> scatteredSums() {
    const std::uint64_t size = cellsOf(shapeOf(modes_));
    cutInto(std::clamp<std::uint64_t>(domain_.cells / (2 * size + 1), 1, kMostTables));
    Buffer<double> tables = zeros(std::max<std::size_t>(tasks(), 1) * size);
    forEachBlock([&](std::size_t task, Registers& registers) {
      const double* values = program_.run(registers);
      std::uint64_t offsets[kBlockCells];
      registers.block.offsets(strides_, offsets);
      double* own = &tables[task * size];
      for (std::size_t k = 0; k < registers.block.count(); ++k) own[offsets[k]] += values[k];
    });
    if (tasks() <= 1) return tables;
    Buffer<double> result(size);
    parallelBlocks(size, kLeastTaskCells, [&](std::size_t begin, std::size_t end) {
      std::copy(&tables[begin], tables.data() + end, &result[begin]);
      for (std::size_t task = 1; task < tasks(); ++task) {
        for (std::size_t k = begin; k < end; ++k) result[k] += tables[task * size + k];
      }
    });
    return result;
  }

  TensorPtr nonzerosOf(const Buffer<double>& table) const {
    Coordinates entries(modes_.size());
    std::vector<Index> position(modes_.size());
    for (const double value : table) {
      if (value != 0) entries.add(position, value);
      for (std::size_t n = modes_.size(); n-- > 0; position[n] = 0) {
        if (++position[n] < modes_[n].length) break;
      }
    }
    return shared(modes_, std::move(entries));
  }

  /// The values that are not zero. A position comes again if it is summed over.
  Coordinates emitted() const {
    const std::vector<std::size_t> places = placesOf(step_.loop, step_.variables);
    std::vector<Coordinates> parts(tasks(), Coordinates(places.size()));
    forEachBlock([&](std::size_t task, Registers& registers) {
      const double* values = program_.run(registers);
      std::uint16_t kept[kBlockCells];
      std::size_t count = 0;
      for (std::size_t k = 0; k < registers.block.count(); ++k) {
        kept[count] = static_cast<std::uint16_t>(k);
        count += values[k] != 0 ? 1 : 0;
      }
      const auto append = [&](auto& to, const auto* from) {
        const std::size_t before = to.size();
        to.resize(before + count);
        for (std::size_t k = 0; k < count; ++k) to[before + k] = from[kept[k]];
      };
      append(parts[task].values, values);
      for (std::size_t n = 0; n < places.size(); ++n)
        append(parts[task].indices[n], registers.block.indices(places[n]));
    });
    return concatenated(parts, places.size());
  }

  const Step& step_;
  const Job& job_;
  Domain domain_;
  BlockProgram program_;
  Strides strides_;
  Modes modes_;
  std::uint64_t taskCells_ = 0;
};

}  // namespace

TensorPtr runPass(const Step& step, Tensors inputs, const Job& job) {
  Pass pass(step, inputs, job);
  const TraceScope scope(job.trace, job.trace != nullptr ? pass.event(inputs) : TraceEvent{});
  return pass.run();
}

}  // namespace fibra::expression

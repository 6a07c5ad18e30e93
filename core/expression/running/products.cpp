#include <algorithm>
#include <numeric>

#include "fibra/base/trace.hpp"
#include "fibra/expression/running/kernels.hpp"
#include "fibra/expression/running/matrix_forms.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/multiply/result_size.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::expression {
namespace {

DenseView denseOf(const SparseTensor& tensor, std::size_t columns) {
  return {tensor.entryCount() / columns, columns, tensor.values().data()};
}

}  // namespace

struct Products::Call {
  const Step& step;
  Tensors inputs;
  const Backend& backend;
  const ProductSetup& setup;
  const Job& job;
  const decltype(readsOnGpu_)& readsOnGpu;

  const Multiplier& multiplier() const { return multiplierOf(backend); }
  const IndexVariables& x() const { return step.inputs[0].variables; }
  const IndexVariables& y() const { return step.inputs[1].variables; }
  /// X's first modes number the rows. The modes that both have number X's columns and Y's rows.
  std::size_t rowModes() const { return common(x(), step.variables).size(); }
  std::vector<std::size_t> sharedModes() const { return placesOf(x(), common(y(), x())); }
  Shape columnShape() const { return lengthsOf(without(y(), x())); }

  /// The plan had only an estimate of the entries.
  void checkRoomFor(std::uint64_t entries) const {
    checkRoom({.shape = lengthsOf(step.variables), .sizes = {}, .kernel = {}, .reason = {}},
              entries, roomFor(backend, setup));
  }

  /// Whether a GPU runs this step, and will read the other's result so many times or more.
  bool isRead(const Step* other, std::size_t times) const {
    const auto reads = readsOnGpu.find(other);
    return setup.kept != nullptr && reads != readsOnGpu.end() && reads->second >= times;
  }

  /// Has the GPU keep those of the inputs' arrays that the kernel reads as they are, if it will
  /// read them again. An SpGEMM does so itself, in its second pass.
  void keepInputs() const {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const Step* const holder = step.inputs[k].step.get();
      if (!isRead(holder, step.method == Method::SparseBySparse ? 1 : 2)) continue;
      const SparseTensor& tensor = *inputs[k];
      setup.kept->keep(HostArray(tensor.values()), holder);
      if (holder->sketch.dense) continue;
      const bool byRows = tensor.order() == 2 && !sizeOf(tensor).hypersparse();
      if (byRows) setup.kept->keep(HostArray(tensor.sliceOffsets()), holder);
      for (std::size_t n = byRows ? 1 : 0; n < tensor.order(); ++n)
        setup.kept->keep(HostArray(tensor.indices(n)), holder);
    }
  }

  /// Room for a kernel to write what become the result's values, in this order.
  Buffer<double> resultValues(std::size_t count) const {
    Buffer<double> values(count);
    if (isRead(&step, 1)) setup.kept->keep(HostArray(std::span(values)), &step);
    return values;
  }

  TensorPtr full(Buffer<double> values) const {
    return shared(SparseTensor::full(storedModes(step.variables), std::move(values)));
  }

  template <class Work>
  auto copying(const char* name, Work work) const {
    const TraceScope scope(job.trace, {.name = name, .kind = EventKind::Copy});
    return work();
  }
};

TensorPtr Products::sparseByDense(const Call& call) {
  const SparseTensor& x = *call.inputs[0];
  const std::size_t width = cellsOf(call.columnShape());
  const DenseView y = denseOf(*call.inputs[1], width);
  const bool allRows = call.step.sketch.dense && call.rowModes() == 1;
  const std::vector<std::size_t> shared = call.sharedModes();
  Runs runs;
  Buffer<Index> columns;
  if (!allRows || shared.size() > 1) {
    call.copying("Unfold tensor", [&] {
      if (!allRows) runs = runsOf(x, call.rowModes());
      if (shared.size() > 1) columns = denseColumns(x, shared);
    });
  }
  const SparseView matrix{y.rows, allRows ? x.sliceOffsets() : runs.offsets,
                          shared.size() > 1 ? columns : x.indices(shared[0]), x.values()};
  if (!call.step.sketch.dense) call.checkRoomFor(saturatedProduct(matrix.rows(), width));

  const bool inPlace = allRows && shared.size() == 1;
  const decltype(preparedFor_) purpose{call.inputs[0], width, &call.backend};
  if (!inPlace || !prepared_ || preparedFor_ != purpose) {
    prepared_.reset();
    prepared_ = call.multiplier().prepare(Kernel::Spmm, matrix, width, call.setup, call.job);
    preparedFor_ = purpose;
  }
  auto operand = std::move(prepared_);
  const std::size_t count = matrix.rows() * width;
  Buffer<double> values = call.step.sketch.dense ? call.resultValues(count) : Buffer<double>(count);
  operand->multiply(y, values, call.job);
  streamed_ = operand->plan().streamed;
  if (inPlace) prepared_ = std::move(operand);
  if (call.step.sketch.dense) return call.full(std::move(values));
  return call.copying("Arrange result", [&] {
    return expression::shared(storedModes(call.step.variables),
                              fromDenseRows(std::move(values), runs.tuples, call.columnShape()));
  });
}

TensorPtr Products::sparseBySparse(const Call& call) {
  // The kernel would take a stored zero times infinity for NaN.
  const auto operand = [&](std::size_t own, std::size_t other) {
    return call.step.inputs[other].step->sketch.bounds.finite() ? call.inputs[own]
                                                                : withoutZeros(call.inputs[own]);
  };
  const TensorPtr x = operand(0, 1);
  const TensorPtr y = operand(1, 0);
  if (x->order() == 2 && y->order() == 2 && call.step.variables.size() == 2) {
    const MultiplyOptions options{
        .setup = call.setup, .resultHolder = call.isRead(&call.step, 1) ? &call.step : nullptr};
    const ProductResult product = multiply(call.backend, *x, *y, options, call.job);
    streamed_ = product.run.streamed;
    return product.tensor;
  }

  const std::vector<std::size_t> shared = call.sharedModes();
  Runs rows;
  Runs inner;
  Numbering columns;
  const CompressedRows left = call.copying("Unfold tensor", [&] {
    rows = runsOf(*x, call.rowModes());
    inner = runsOf(*y, shared.size());
    columns = numberedColumns(*y, shared.size(), call.job);
    return matchedColumns(*x, rows, shared, inner.tuples);
  });
  const SparseView right{columns.tuples[0].size(), inner.offsets, columns.columns, y->values()};
  const auto product = call.multiplier().prepare(left.view(), right, call.setup, call.job);
  CompressedRows result{right.columns, product->count(call.job), {}, {}};
  call.checkRoomFor(result.offsets.back());
  result.indices.resize(result.offsets.back());
  result.values.resize(result.offsets.back());
  product->fill(result, call.job);
  streamed_ = product->plan().streamed;
  return call.copying("Arrange result", [&] {
    return expression::shared(storedModes(call.step.variables),
                              fromMatrix(std::move(result), rows.tuples, columns.tuples));
  });
}

TensorPtr Products::denseByDense(const Call& call) {
  const ProductSizes& sizes = call.step.sizes;
  const bool transposed = call.rowModes() > 0 && holds(call.y(), call.x()[0]);
  Buffer<double> values = call.resultValues(sizes.rows * sizes.columns);
  streamed_ =
      call.multiplier()
          .multiply(denseOf(*call.inputs[0], transposed ? sizes.rows : sizes.inner), transposed,
                    denseOf(*call.inputs[1], sizes.columns), values, call.setup, call.job)
          .streamed;
  return call.full(std::move(values));
}

TensorPtr Products::sampled(const Call& call) {
  const SparseView mask = rowsOf(*call.inputs[0]);
  const std::size_t width = call.inputs[1]->length(1);
  Buffer<double> values = call.resultValues(mask.entries());
  if (call.isRead(&call.step, 1)) {
    call.setup.kept->keep(HostArray(mask.offsets), &call.step);
    call.setup.kept->keep(HostArray(mask.indices), &call.step);
  }
  const auto operand = call.multiplier().prepare(Kernel::Sddmm, mask, width, call.setup, call.job);
  operand->sample(denseOf(*call.inputs[1], width), denseOf(*call.inputs[2], width), values,
                  call.job);
  streamed_ = operand->plan().streamed;
  return shared(call.inputs[0]->withValues(std::move(values)));
}

TensorPtr Products::masked(const Call& call) {
  const SparseTensor& mask = *call.inputs[0];
  const SparseTensor& x = *call.inputs[1];
  const SparseTensor& y = *call.inputs[2];
  const auto multiply = [&](const SparseView& pairs, const SparseView& left,
                            const SparseView& right) {
    Buffer<double> values(pairs.entries());
    streamed_ =
        call.multiplier().multiplyMasked(pairs, left, right, values, call.setup, call.job).streamed;
    return values;
  };
  if (x.order() + y.order() == 4 && !sizeOf(x).hypersparse() && !sizeOf(y).hypersparse())
    return shared(mask.withValues(multiply(rowsOf(mask), rowsOf(x), rowsOf(y))));

  const IndexVariables& all = call.step.variables;
  const IndexVariables& ofX = call.step.inputs[1].variables;
  const IndexVariables& ofY = call.step.inputs[2].variables;
  Runs rowsOfY;
  Numbering inner;
  CompressedRows pairs;
  Buffer<std::uint64_t> entryOfPair;
  const CompressedRows left = call.copying("Unfold tensor", [&] {
    const Runs rowsOfX = runsOf(x, common(ofX, all).size());
    rowsOfY = runsOf(y, common(ofY, all).size());
    inner = numberedColumns(y, rowsOfY.tuples.size(), call.job);
    const Buffer<Index> rows = findTuples(mask, placesOf(all, common(ofX, all)), rowsOfX.tuples);
    const Buffer<Index> columns = findTuples(mask, placesOf(all, common(ofY, all)), rowsOfY.tuples);
    pairs = {rowsOfY.offsets.size() - 1, Buffer<std::uint64_t>(rowsOfX.offsets.size(), 0), {}, {}};
    for (std::size_t e = 0; e < mask.entryCount(); ++e) {
      if (rows[e] == kNoIndex || columns[e] == kNoIndex) continue;
      ++pairs.offsets[std::size_t{rows[e]} + 1];
      pairs.indices.push_back(columns[e]);
      pairs.values.push_back(mask.values()[e]);
      entryOfPair.push_back(e);
    }
    std::partial_sum(pairs.offsets.begin(), pairs.offsets.end(), pairs.offsets.begin());
    return matchedColumns(x, rowsOfX, placesOf(ofX, without(ofX, all)), inner.tuples);
  });
  const Buffer<double> sums = multiply(pairs.view(), left.view(),
                                       {left.columns, rowsOfY.offsets, inner.columns, y.values()});
  Buffer<double> values(mask.entryCount(), 0);
  for (std::size_t pair = 0; pair < sums.size(); ++pair) values[entryOfPair[pair]] = sums[pair];
  return shared(mask.withValues(std::move(values)));
}

TensorPtr Products::mttkrp(const Call& call) {
  const std::size_t mode = placeOf(call.x(), call.step.variables[0]);
  const std::size_t rank = call.step.variables[1]->length;
  std::vector<DenseView> factors;
  for (const TensorPtr& factor : call.inputs.subspan(1)) factors.push_back(denseOf(*factor, rank));
  factors.insert(factors.begin() + static_cast<std::ptrdiff_t>(mode), DenseView{0, rank});
  Buffer<double> values = call.resultValues(call.step.variables[0]->length * rank);
  streamed_ =
      call.backend.mttkrp(call.inputs[0], mode, factors, values, call.setup, call.job).streamed;
  return call.full(std::move(values));
}

Products::Products(std::span<const PlacedStep> steps) {
  for (const PlacedStep& placed : steps) {
    if (!placed.onGpu) continue;
    for (const Value& input : placed.step->inputs) ++readsOnGpu_[input.step.get()];
  }
}

void Products::leaveDevice() {
  prepared_.reset();
  kept_.reset();
}

TensorPtr Products::run(const Step& step, Tensors inputs, const Backend& backend,
                        ProductSetup setup, const Job& job) {
  const Call call{step, inputs, backend, setup, job, readsOnGpu_};
  if (backend.kind() != DeviceKind::Gpu) return compute(call);
  if (!kept_) kept_ = call.multiplier().keptArrays(setup, job.trace);
  setup.kept = kept_.get();
  call.keepInputs();
  TensorPtr result = compute(call);
  for (const Value& input : step.inputs) {
    if (--readsOnGpu_[input.step.get()] == 0 && kept_) kept_->forget(input.step.get());
  }
  return result;
}

TensorPtr Products::compute(const Call& call) {
  const Step& step = call.step;
  if (step.method == Method::SparseByDense) return sparseByDense(call);
  // The device's memory is this step's alone.
  prepared_.reset();
  preparedFor_ = {};
  switch (step.method) {
    case Method::SparseBySparse:
      return sparseBySparse(call);
    case Method::DenseByDense:
      return denseByDense(call);
    case Method::Mttkrp:
      return mttkrp(call);
    case Method::Masked:
      return masked(call);
    default:
      return sampled(call);
  }
}

}  // namespace fibra::expression

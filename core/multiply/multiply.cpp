#include "fibra/multiply/multiply.hpp"

#include <algorithm>

#include "fibra/base/error_text.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/compute/kept_arrays.hpp"
#include "fibra/multiply/matching.hpp"
#include "fibra/multiply/result_size.hpp"
#include "fibra/multiply/unfolding.hpp"
#include "fibra/tensor/alignment.hpp"

namespace fibra {
namespace {

using Rows = Unfolding::Rows;

/// A matrix as it is, or a vector as a matrix of one column.
class AsMatrix {
 public:
  explicit AsMatrix(const SparseTensor& tensor) : matrix_(&tensor) {
    if (tensor.order() == 1) matrix_ = &column_.emplace(asColumn(tensor));
  }
  AsMatrix(const AsMatrix&) = delete;
  AsMatrix& operator=(const AsMatrix&) = delete;

  const SparseTensor& get() const { return *matrix_; }

 private:
  std::optional<SparseTensor> column_;
  const SparseTensor* matrix_;
};

/// The result's record, and the clock that splits its time.
class Recorder {
 public:
  Recorder(const Backend& backend, const ProductOutline& outline) {
    run_.kernel = outline.kernel;
    run_.onGpu = backend.kind() == DeviceKind::Gpu;
    run_.device = backend.description();
  }

  /// Times `kernel`, which returns the plan that it followed. All else counts as preparing.
  template <class Work>
  void compute(Work kernel) {
    const Stopwatch watch;
    const MemoryPlan plan = kernel();
    run_.computeSeconds += watch.seconds();
    run_.layout = plan.layout;
    run_.streamed = plan.streamed;
  }

  ProductResult finish(TensorPtr tensor) {
    run_.prepareSeconds = whole_.seconds() - run_.computeSeconds;
    return {std::move(tensor), run_};
  }

 private:
  Stopwatch whole_;
  ProductRun run_;
};

class Multiplication {
 public:
  Multiplication(const Backend& backend, const SparseTensor& a, const SparseTensor& b,
                 const MultiplyOptions& options, const Job& job)
      : outline_(outlineMultiply(sizeOf(a), sizeOf(b), options)),
        recorder_(backend, outline_),
        device_(multiplierOf(backend)),
        a_(a),
        b_(b),
        options_(options),
        job_(job),
        room_(roomFor(backend, options.setup)) {}

  ProductResult run() {
    if (outline_.dense) checkRoom(outline_, cellsOf(outline_.shape), room_);
    if (a_.isFull()) return recorder_.finish(b_.get().isFull() ? denseByDense() : denseBySparse());
    return recorder_.finish(b_.get().isFull() ? sparseByDense() : sparseBySparse());
  }

  /// The symbolic pass of `sparseBySparse`.
  Buffer<std::uint64_t> count() {
    const bool skipInner = sizeOf(b_.get()).hypersparse();
    const bool skipRows = a_.order() > 2 || sizeOf(a_).hypersparse();
    Unfolding& left =
        left_.emplace(a_, outline_.summedOfA, skipRows ? Rows::NonEmpty : Rows::All, job_);
    const Unfolding& right = unfoldRight(skipInner ? Rows::NonEmpty : Rows::All);
    if (skipInner) left.keepColumns(right.fibres().front());
    refuseHopeless(outline_, left.sparse(), right.sparse(), room_);
    product_ = device_.prepare(left.sparse(), right.sparse(), options_.setup, job_);
    Buffer<std::uint64_t> offsets;
    recorder_.compute([&] {
      offsets = product_->count(job_);
      return product_->plan();
    });
    return offsets;
  }

 private:
  const Unfolding& unfoldRight(Rows rows = Rows::All) {
    return right_.emplace(b_.get(), 1 - outline_.summedOfB, rows, job_);
  }

  Modes resultModes() const {
    Modes modes = a_.modes();
    modes.erase(modes.begin() + static_cast<std::ptrdiff_t>(outline_.summedOfA));
    if (outline_.newMode) {
      modes.insert(modes.begin() + static_cast<std::ptrdiff_t>(*outline_.newMode),
                   b_.get().modes()[1 - outline_.summedOfB]);
    }
    return modes;
  }

  TensorPtr fold(Buffer<double> values) const {
    static const std::vector<Buffer<Index>> all;
    const TraceScope scope(job_.trace, {.name = "Arrange result", .kind = EventKind::Copy});
    return foldDense(resultModes(), outline_.newMode, left_ ? left_->fibres() : all,
                     std::move(values));
  }

  Buffer<double> spmm(const SparseView& left, DenseView right) {
    const auto prepared = device_.prepare(Kernel::Spmm, left, right.columns, options_.setup, job_);
    Buffer<double> values(left.rows() * right.columns);
    recorder_.compute([&] {
      prepared->multiply(right, values, job_);
      return prepared->plan();
    });
    return values;
  }

  TensorPtr denseByDense() {
    const bool transposed = options_.transposeA && a_.order() == 2;
    const DenseView left = transposed
                               ? DenseView{a_.length(0), a_.length(1), a_.values().data()}
                               : left_.emplace(a_, outline_.summedOfA, Rows::All, job_).dense();
    const DenseView right = unfoldRight().dense();
    Buffer<double> values(cellsOf(outline_.shape));
    recorder_.compute(
        [&] { return device_.multiply(left, transposed, right, values, options_.setup, job_); });
    return fold(std::move(values));
  }

  /// A · B = (Bᵀ · Aᵀ)ᵀ
  TensorPtr denseBySparse() {
    const DenseView left = left_.emplace(a_, outline_.summedOfA, Rows::All, job_).dense();
    const SparseView& right =
        right_.emplace(b_.get(), outline_.summedOfB, Rows::All, job_).sparse();
    const auto transpose = [&](std::span<const double> values, std::size_t rows,
                               std::size_t columns) {
      const TraceScope scope(
          job_.trace,
          {.name = "Transpose", .kind = EventKind::Copy, .bytes = 2 * values.size_bytes()});
      return transposedBlocks(values, rows, columns);
    };
    const Buffer<double> values =
        spmm(right, {left.columns, left.rows,
                     transpose({left.values, a_.entryCount()}, left.rows, left.columns).data()});
    return fold(transpose(values, right.rows(), left.rows));
  }

  TensorPtr sparseByDense() {
    const SparseView& left =
        left_.emplace(a_, outline_.summedOfA, a_.order() > 2 ? Rows::NonEmpty : Rows::All, job_)
            .sparse();
    const DenseView right = unfoldRight().dense();
    checkRoom(outline_, left.rows() * right.columns, room_);
    return fold(spmm(left, right));
  }

  TensorPtr sparseBySparse() {
    CompressedRows rows{outline_.sizes.columns, count(), {}, {}};
    checkRoom(outline_, rows.offsets.back(), room_);
    rows.indices.resize(rows.offsets.back());
    rows.values.resize(rows.offsets.back());
    // Only then do these arrays become the result as they are.
    if (options_.resultHolder != nullptr && left_.value().fibres().empty() &&
        outline_.newMode == 1) {
      for (const HostArray array :
           {HostArray(std::span(rows.offsets)), HostArray(std::span(rows.indices)),
            HostArray(std::span(rows.values))})
        options_.setup.kept->keep(array, options_.resultHolder);
    }
    recorder_.compute([&] {
      product_->fill(rows, job_);
      return product_->plan();
    });
    product_.reset();
    const TraceScope scope(job_.trace, {.name = "Arrange result", .kind = EventKind::Copy});
    return foldSparse(resultModes(), outline_.newMode, left_.value().fibres(), std::move(rows),
                      job_);
  }

  ProductOutline outline_;
  Recorder recorder_;
  const Multiplier& device_;
  const SparseTensor& a_;
  AsMatrix b_;
  const MultiplyOptions& options_;
  const Job& job_;
  Room room_;
  std::optional<Unfolding> left_;
  std::optional<Unfolding> right_;
  std::unique_ptr<SparseProduct> product_;
};

/// A matrix or vector with zeros in its absent cells, which `storage` holds if there are any.
DenseView denseViewOf(const SparseTensor& tensor, Matrix& storage) {
  const std::size_t width = tensor.order() == 2 ? tensor.length(1) : 1;
  if (tensor.isFull()) return {tensor.length(0), width, tensor.values().data()};
  storage = Matrix(tensor.length(0), width);
  for (std::size_t e = 0; e < tensor.entryCount(); ++e) {
    storage(tensor.indices(0)[e], width > 1 ? tensor.indices(1)[e] : 0) = tensor.values()[e];
  }
  return storage.view();
}

/// In one pass over each operand. Exact unless the summed mode is longer than a million.
double termsOf(const SparseTensor& a, const SparseTensor& b, const ProductOutline& outline) {
  constexpr Index kBuckets = 1 << 20;
  const Index inner = a.length(outline.summedOfA);
  std::vector<double> counts(std::min(inner, kBuckets));
  for (const Index k : b.indices(outline.summedOfB)) ++counts[k % kBuckets];
  double terms = 0;
  for (const Index k : a.indices(outline.summedOfA)) terms += counts[k % kBuckets];
  // Of a longer mode's indices, so many pairs meet in a bucket by chance.
  const double pairs = static_cast<double>(a.entryCount()) * static_cast<double>(b.entryCount());
  return inner <= kBuckets ? terms : std::max(0.0, terms - pairs / kBuckets + pairs / inner);
}

/// The operands along modes with the same labels. All but a sampling one must be known.
std::vector<SparseTensor> matched(std::initializer_list<const SparseTensor*> operands,
                                  std::string_view names, const MultiplyOptions& options,
                                  const Job& job) {
  std::vector<OperandModes> wanted;
  for (const SparseTensor* operand : operands)
    wanted.push_back({{names[wanted.size()]}, operand->modes()});
  matchLabels(wanted, options);
  std::vector<SparseTensor> tensors;
  for (const SparseTensor* operand : operands) {
    const auto& [name, modes] = wanted[tensors.size()];
    if (tensors.emplace_back(alongModes(*operand, modes, job)).hasUnknownCells() && name != "S")
      refuseUnknownCells(name);
  }
  return tensors;
}

ProductResult sampledProduct(const Backend& backend, const SparseTensor& s, const SparseTensor& x,
                             const SparseTensor& y, const ProductSetup& setup, const Job& job) {
  const ProductOutline outline = outlineSddmm(sizeOf(s), sizeOf(x), sizeOf(y));
  Recorder recorder(backend, outline);
  checkRoom(outline, s.entryCount(), roomFor(backend, setup));
  checkRoomToFill({sizeOf(x), sizeOf(y)});
  Matrix filledX;
  Matrix filledY;
  const DenseView left = denseViewOf(x, filledX);
  const DenseView right = denseViewOf(y, filledY);
  const SparseView mask = rowsOf(s);
  const auto prepared =
      multiplierOf(backend).prepare(Kernel::Sddmm, mask, left.columns, setup, job);
  Buffer<double> values(mask.entries());
  recorder.compute([&] {
    prepared->sample(left, right, values, job);
    return prepared->plan();
  });
  return recorder.finish(std::make_shared<const SparseTensor>(s.withValues(std::move(values))));
}

}  // namespace

SparseTensor asColumn(const SparseTensor& vector) {
  Coordinates entries(2);
  entries.indices[0].assign(vector.indices(0).begin(), vector.indices(0).end());
  entries.indices[1].assign(vector.entryCount(), 0);
  entries.values.assign(vector.values().begin(), vector.values().end());
  return {Modes{vector.modes()[0], {1}}, std::move(entries)};
}

const Multiplier& multiplierOf(const Backend& backend) {
  if (backend.multiplier() == nullptr) throw Error(backend.description() + " cannot multiply.");
  return *backend.multiplier();
}

ProductResult multiply(const Backend& backend, const SparseTensor& a, const SparseTensor& b,
                       const MultiplyOptions& options, const Job& job) {
  const std::vector operands = matched({&a, &b}, "AB", options, job);
  return Multiplication(backend, operands[0], operands[1], options, job).run();
}

std::uint64_t countProduct(const Backend& backend, const SparseTensor& a, const SparseTensor& b,
                           const MultiplyOptions& options, const Job& job) {
  return Multiplication(backend, a, b, options, job).count().back();
}

SpgemmCounts estimateSpgemm(const Backend& cpu, const SparseTensor& a, const SparseTensor& b,
                            MultiplyOptions options, const Job& job) {
  constexpr double kTermsWorthSampling = 2e7;
  constexpr double kSampledShare = 1.0 / 64;
  options.setup = {};
  const ProductOutline outline = outlineMultiply(sizeOf(a), sizeOf(b), options);
  SpgemmCounts counts = SpgemmCounts::ofTerms(termsOf(a, b, outline), outline.sizes);
  if (counts.terms < kTermsWorthSampling || a.order() < 2) return counts;
  // In a banded or clustered matrix, far more terms meet in a cell than would by chance.
  const std::span rows = a.indices(outline.summedOfA == 0 ? 1 : 0);
  const TensorPtr sample =
      keepEntries(a, [&](std::size_t e) { return Random(0).uniformAt(rows[e]) < kSampledShare; });
  const double terms = termsOf(*sample, b, outline);
  const auto count = [&] {
    counts.resultEntries =
        counts.terms / terms * static_cast<double>(countProduct(cpu, *sample, b, options, job));
  };
  // A product that is refused even so is refused with its own sizes later.
  if (terms > 0) deviceFailureOf(count);
  return counts;
}

std::uint64_t countFibres(const SparseTensor& tensor, std::size_t mode, const Job& job) {
  if (tensor.isFull()) return tensor.entryCount() / tensor.length(mode);
  return Unfolding(tensor, mode, Rows::NonEmpty, job).sparse().rows();
}

ProductResult sddmm(const Backend& backend, const SparseTensor& s, const SparseTensor& x,
                    const SparseTensor& y, const ProductSetup& setup, const Job& job) {
  const std::vector operands = matched({&s, &x, &y}, "SXY", {}, job);
  return sampledProduct(backend, operands[0], operands[1], operands[2], setup, job);
}

}  // namespace fibra

#include "fibra/gpu_check/product_bench.hpp"

#include "fibra/base/format.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/gpu/ceilings.hpp"
#include "fibra/gpu/products/spgemm_panels.hpp"
#include "fibra/gpu_check/device_checks.hpp"
#include "fibra/gpu_check/heats.hpp"
#include "fibra/gpu_check/inputs.hpp"
#include "fibra/multiply/unfolding.hpp"

namespace fibra::gpu {
namespace {

/// Beyond these a heat would take too long, or too much memory.
constexpr std::uint64_t kMostProducts = 300'000'000;
constexpr std::uint64_t kMostCells = 1 << 28;
constexpr std::uint64_t kMostEntries = INT32_MAX;

SparseView rowsOf(const SparseTensor& matrix) {
  return {matrix.length(1), matrix.sliceOffsets(), matrix.indices(1), matrix.values()};
}

class ProductBench {
 public:
  ProductBench(Report& report, double bandwidth) : report_(report), race_(report, bandwidth) {}

  void run() {
    const bool quick = report_.quick();
    for (const Input& file : fileInputs(report_.options().files)) {
      prepare(file.name, [&] {
        const TensorPtr tensor = file.make();
        if (tensor->order() != 2) return tensorTimesMatrix(file.name, *tensor);
        sparseByDense(file.name, *tensor);
        sparseBySparse(file.name, *tensor);
      });
    }
    prepare("dense products", [&] { tallAndSkinny(); });
    for (const Input& input : generatedMatrices(quick ? Size::Tiny : Size::Large)) {
      prepare(input.name, [&] { sparseByDense(input.name, *input.make()); });
    }
    for (const Input& input : generatedMatrices(quick ? Size::Tiny : Size::ForSquaring)) {
      prepare(input.name, [&] { sparseBySparse(input.name, *input.make()); });
    }
    const Input tensor = generatedInputs(quick).front();
    prepare(tensor.name, [&] { tensorTimesMatrix(tensor.name, *tensor.make()); });
    race_.printAims();
  }

 private:
  void prepare(const std::string& name, const std::function<void()>& action) {
    if (!report_.inTime()) return report_.skip(name, "lack of time");
    report_.prepare(name, action);
  }

  void attempt(const std::string& input, const char* product, const std::function<void()>& action) {
    report_.attemptInTime(formatted("{} {}", input, product), action);
  }

  bool suits(const std::string& name, const SparseView& a, std::size_t width) {
    if (a.entries() > 0 && a.entries() <= kMostEntries &&
        std::max(a.rows(), a.columns) * width <= kMostCells) {
      return true;
    }
    report_.skip(name, formatted("it is empty, or too large to time at width {}", width));
    return false;
  }

  void sparseByDense(const std::string& name, const SparseTensor& matrix) {
    const SparseView a = rowsOf(matrix);
    if (!suits(name, a, kThinWidth)) return;
    const CompressedRows turned = transposed(a);
    for (const std::size_t width : {32, 128}) {
      if (!suits(name, a, width)) return;
      const Matrix x = randomMatrix(a.rows(), width, 1);
      const Matrix y = randomMatrix(a.columns, width, 2);
      attempt(name, "SpMM", [&] { raceSpmm(race_, name, "SpMM", a, nullptr, y.view()); });
      attempt(name, "SpMM, transposed",
              [&] { raceSpmm(race_, name, "SpMM, transposed", turned.view(), &a, x.view()); });
      attempt(name, "SDDMM", [&] { raceSddmm(race_, name, a, x.view(), y.view()); });
    }
  }

  /// A · A, or A · Aᵀ if it is not square. A square one is also its own mask.
  void sparseBySparse(const std::string& name, const SparseTensor& matrix) {
    const SparseView a = rowsOf(matrix);
    if (!suits(name, a, 1)) return;
    if (a.rows() == a.columns) attempt(name, "masked SpGEMM", [&] { raceMasked(race_, name, a); });
    const CompressedRows turned = transposed(a);
    const SparseView b = a.rows() == a.columns ? a : turned.view();
    const std::uint64_t products = Factors(a, b, nullptr).allProducts;
    attempt(name, "SpGEMM", [&] {
      if (products == 0 || products > kMostProducts)
        throw Skipped(formatted("it would take {} products", formatCount(products)));
      raceSpgemm(race_, name, a, b);
    });
  }

  /// Along the last mode: an SpMM of its fibres that hold an entry.
  void tensorTimesMatrix(const std::string& name, const SparseTensor& tensor) {
    if (tensor.isFull()) throw Skipped("it is dense");
    const Unfolding fibres(tensor, tensor.order() - 1, Unfolding::Rows::NonEmpty, {});
    const SparseView& a = fibres.sparse();
    if (!suits(name, a, kThinWidth)) return;
    const Matrix b = randomMatrix(a.columns, kThinWidth, 3);
    attempt(name, "tensor x matrix",
            [&] { raceSpmm(race_, name, "tensor x matrix", a, nullptr, b.view()); });
  }

  /// The large operands take 256 MiB each even in FP32, several times any cache.
  void tallAndSkinny() {
    const std::size_t side = report_.quick() ? 96 : 8192;
    const Matrix first = randomMatrix(side, side, 4);
    const Matrix second = randomMatrix(side, side, 5);
    for (const std::size_t width : {8, 16, 32}) {
      const DenseView tall{side * side / width, width, first.values().data()};
      const auto other = [&](std::size_t rows) {
        return DenseView{rows, width, second.values().data()};
      };
      attempt("dense", "TSM2", [&] { raceDense(race_, first.view(), false, other(side)); });
      attempt("dense", "TSM2L", [&] { raceDense(race_, tall, false, other(width)); });
      attempt("dense", "Gram", [&] { raceDense(race_, tall, true, other(tall.rows)); });
      attempt("dense", "Gram, one operand", [&] { raceDense(race_, tall, true, tall); });
    }
  }

  Report& report_;
  Race race_;
};

}  // namespace

void benchmarkProducts(Report& report) {
  openCard(report);
  ProductBench(report, measureCeilings(openDevice()).bytesPerSecond).run();
}

}  // namespace fibra::gpu

#include "fibra/gpu_check/product_bench.hpp"

#include "fibra/base/format.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/gpu/products/spgemm_panels.hpp"
#include "fibra/gpu_check/heats.hpp"
#include "fibra/multiply/unfolding.hpp"

namespace fibra::gpu {
namespace {

/// Leaves the rest of the program's time to CP-ALS.
constexpr double kLatestStartSeconds = 150;
/// Beyond these a heat would take too long, or too much memory.
constexpr std::uint64_t kMostProducts = 300'000'000;
constexpr std::uint64_t kMostCells = 1 << 28;
constexpr std::uint64_t kMostEntries = INT32_MAX;

SparseView rowsOf(const SparseTensor& matrix) {
  return {matrix.length(1), matrix.sliceOffsets(), matrix.indices(1), matrix.values()};
}

class ProductBench {
 public:
  ProductBench(Report& report, double bandwidth,
               const std::optional<std::filesystem::path>& libraries)
      : report_(report), race_(report, bandwidth, libraries) {}

  void run(std::span<const Input> files) {
    const bool quick = report_.quick();
    for (const Input& file : files) {
      attempt(file.name, [&] {
        const TensorPtr tensor = file.make();
        if (tensor->order() != 2) return tensorTimesMatrix(file.name, *tensor);
        sparseByDense(file.name, *tensor);
        sparseBySparse(file.name, *tensor);
      });
    }
    attempt("dense products", [&] { tallAndSkinny(); });
    for (const Input& input : generatedMatrices(quick ? Size::Tiny : Size::Large)) {
      attempt(input.name, [&] { sparseByDense(input.name, *input.make()); });
    }
    for (const Input& input : generatedMatrices(quick ? Size::Tiny : Size::ForSquaring)) {
      attempt(input.name, [&] { sparseBySparse(input.name, *input.make()); });
    }
    const Input tensor = generatedInputs(quick).front();
    attempt(tensor.name, [&] { tensorTimesMatrix(tensor.name, *tensor.make()); });
    race_.printAims();
  }

 private:
  void attempt(const std::string& name, const std::function<void()>& action) {
    report_.attemptInTime(name, kLatestStartSeconds, action);
  }

  static bool suits(const std::string& name, const SparseView& a, std::size_t width) {
    if (a.entries() > 0 && a.entries() <= kMostEntries &&
        std::max(a.rows(), a.columns) * width <= kMostCells) {
      return true;
    }
    print(formatted("{} is empty, or too large to time at width {}.", name, width));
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
      attempt(name, [&] { raceSpmm(race_, name, "SpMM", a, nullptr, y.view()); });
      attempt(name,
              [&] { raceSpmm(race_, name, "SpMM, transposed", turned.view(), &a, x.view()); });
      attempt(name, [&] { raceSddmm(race_, name, a, x.view(), y.view()); });
    }
  }

  /// A · A, or A · Aᵀ if it is not square. A square one is also its own mask.
  void sparseBySparse(const std::string& name, const SparseTensor& matrix) {
    const SparseView a = rowsOf(matrix);
    if (!suits(name, a, 1)) return;
    if (a.rows() == a.columns) attempt(name, [&] { raceMasked(race_, name, a); });
    const CompressedRows turned = transposed(a);
    const SparseView b = a.rows() == a.columns ? a : turned.view();
    const std::uint64_t products = Factors(a, b, nullptr).allProducts;
    if (products > 0 && products <= kMostProducts) return raceSpgemm(race_, name, a, b);
    print(
        formatted("{} is not squared, which would take {} products.", name, formatCount(products)));
  }

  /// Along the last mode: an SpMM of its fibres that hold an entry.
  void tensorTimesMatrix(const std::string& name, const SparseTensor& tensor) {
    if (tensor.isFull()) return print(name + " is dense, and is not multiplied.");
    const Unfolding fibres(tensor, tensor.order() - 1, Unfolding::Rows::NonEmpty, {});
    const SparseView& a = fibres.sparse();
    if (!suits(name, a, kThinWidth)) return;
    raceSpmm(race_, name, "tensor x matrix", a, nullptr,
             randomMatrix(a.columns, kThinWidth, 3).view());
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
      raceDense(race_, first.view(), false, other(side));
      raceDense(race_, tall, false, other(width));
      raceDense(race_, tall, true, other(tall.rows));
      raceDense(race_, tall, true, tall);
    }
  }

  Report& report_;
  Race race_;
};

}  // namespace

void benchmarkProducts(Report& report, std::span<const Input> files, double bandwidth,
                       const std::optional<std::filesystem::path>& libraries) {
  ProductBench(report, bandwidth, libraries).run(files);
}

}  // namespace fibra::gpu

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "contender.hpp"

namespace fibra::bench {
namespace {

constexpr int kNonBlocking = 0;
constexpr int kByRows = 0;
constexpr int kMaterialize = 1;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

using Handle = std::shared_ptr<void>;

/// GraphBLAS gets huge pages, as Fibra's buffers do.
void* allocate(std::size_t bytes) {
  if (bytes < kHugePage) return std::malloc(bytes);
  const std::size_t whole = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* memory = std::aligned_alloc(kHugePage, whole);
  madvise(memory, whole, MADV_HUGEPAGE);
  return memory;
}

void* object(const Library& library, const char* name) { return *library.find<void*>(name); }

Handle owned(const Library& library, void* matrix) {
  return {matrix, [&library](void* used) { library.call("GrB_Matrix_free", &used); }};
}

Handle empty(const Library& library, std::uint64_t rows, std::uint64_t columns) {
  void* matrix = nullptr;
  library.check("GrB_Matrix_new", &matrix, object(library, "GrB_FP64"), rows, columns);
  return owned(library, matrix);
}

Handle sparse(const Library& library, const SparseView& a) {
  const std::vector<std::uint64_t> indices(a.indices.begin(), a.indices.end());
  void* matrix = nullptr;
  library.check("GrB_Matrix_import_FP64", &matrix, object(library, "GrB_FP64"), a.rows(), a.columns,
                a.offsets.data(), indices.data(), a.values.data(), a.offsets.size(), a.entries(),
                a.entries(), kByRows);
  library.check("GrB_Matrix_wait", matrix, kMaterialize);
  return owned(library, matrix);
}

Handle full(const Library& library, const Matrix& b) {
  const std::size_t bytes = b.values().size_bytes();
  void* values = std::memcpy(allocate(bytes), b.values().data(), bytes);
  Handle matrix = empty(library, b.rows(), b.columns());
  library.check("GxB_Matrix_pack_FullR", matrix.get(), &values, bytes, false, nullptr);
  return matrix;
}

void multiply(const Library& library, const Handle& c, const char* accumulate, const Handle& a,
              const Handle& b) {
  library.check("GrB_mxm", c.get(), nullptr,
                accumulate != nullptr ? object(library, accumulate) : nullptr,
                object(library, "GrB_PLUS_TIMES_SEMIRING_FP64"), a.get(), b.get(), nullptr);
}

/// With a `width`, of all cells; else of the entries.
std::vector<double> valuesOf(const Library& library, const Handle& matrix, std::size_t rows = 0,
                             std::size_t width = 0) {
  library.check("GrB_Matrix_wait", matrix.get(), kMaterialize);
  std::uint64_t count = 0;
  library.check("GrB_Matrix_nvals", &count, matrix.get());
  std::vector<double> values(count);
  std::vector<std::uint64_t> i(count);
  std::vector<std::uint64_t> j(count);
  library.check("GrB_Matrix_extractTuples_FP64", i.data(), j.data(), values.data(), &count,
                matrix.get());
  if (width == 0) return values;
  std::vector<double> cells(rows * width);
  for (std::size_t e = 0; e < count; ++e) cells[i[e] * width + j[e]] = values[e];
  return cells;
}

}  // namespace

void startGraphBlas(const Library& graphBlas) {
  graphBlas.check("GxB_init", kNonBlocking, &allocate, &std::calloc, &std::realloc, &std::free);
}

Contenders graphBlasSpmm(const Library& graphBlas, const SparseView& a, const Matrix& b) {
  const Handle left = sparse(graphBlas, a);
  const Handle right = full(graphBlas, b);
  Contenders contenders;
  // Its fastest kernel adds to a full matrix in place, which must be cleared first.
  for (const bool inPlace : {false, true}) {
    const Handle c = full(graphBlas, Matrix(a.rows(), b.columns()));
    const auto run = [=, &graphBlas] {
      if (inPlace) {
        graphBlas.check("GrB_Matrix_apply_BinaryOp1st_FP64", c.get(), nullptr, nullptr,
                        object(graphBlas, "GrB_TIMES_FP64"), 0.0, c.get(), nullptr);
      }
      multiply(graphBlas, c, inPlace ? "GrB_PLUS_FP64" : nullptr, left, right);
    };
    contenders.push_back({"GraphBLAS", run, [=, &graphBlas, &b] {
                            run();
                            return valuesOf(graphBlas, c, a.rows(), b.columns());
                          }});
  }
  return contenders;
}

Contenders graphBlasSquare(const Library& graphBlas, const SparseView& a) {
  // Its rows are left unsorted, which is less work than Fibra does.
  const auto square = [&graphBlas, a, matrix = sparse(graphBlas, a)] {
    Handle c = empty(graphBlas, a.rows(), a.columns);
    multiply(graphBlas, c, nullptr, matrix, matrix);
    return c;
  };
  return {{"GraphBLAS", square, [&graphBlas, square] { return valuesOf(graphBlas, square()); }}};
}

}  // namespace fibra::bench

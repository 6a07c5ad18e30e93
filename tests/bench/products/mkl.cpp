#include <memory>

#include "contender.hpp"

/// MKL takes its tuned paths only where this says that the processor is Intel's.
extern "C" int mkl_serv_intel_cpu_true() { return 1; }  // NOLINT(readability-identifier-naming)

namespace fibra::bench {
namespace {

constexpr int kFromZero = 0;
constexpr int kNotTransposed = 10;
constexpr int kRowMajor = 101;
constexpr int kExpectedCalls = 1000;

struct Description {
  int type = 20;  // General; the other two then play no part.
  int fill = 42;
  int diagonal = 50;
};

struct Rows {
  Buffer<int> offsets;
  Buffer<int> indices;
  Buffer<double> values;
};

}  // namespace

Contenders mklSpmm(const Library& mkl, const SparseView& a, const Matrix& b, Matrix& c) {
  const auto rows = std::make_shared<Rows>(Rows{{a.offsets.begin(), a.offsets.end()},
                                                {a.indices.begin(), a.indices.end()},
                                                {a.values.begin(), a.values.end()}});
  const int width = static_cast<int>(b.columns());
  Contenders contenders;
  for (const bool optimized : {false, true}) {
    void* handle = nullptr;
    mkl.check("mkl_sparse_d_create_csr", &handle, kFromZero, static_cast<int>(a.rows()),
              static_cast<int>(a.columns), rows->offsets.data(), rows->offsets.data() + 1,
              rows->indices.data(), rows->values.data());
    const std::shared_ptr<void> matrix(
        handle, [&mkl, rows](void* used) { mkl.call("mkl_sparse_destroy", used); });
    if (optimized) {
      mkl.check("mkl_sparse_set_mm_hint", handle, kNotTransposed, Description(), kRowMajor, width,
                kExpectedCalls);
      mkl.check("mkl_sparse_optimize", handle);
    }
    contenders.push_back(writingTo(c, "MKL", [&mkl, &b, &c, matrix, width] {
      mkl.check("mkl_sparse_d_mm", kNotTransposed, 1.0, matrix.get(), Description(), kRowMajor,
                b.values().data(), width, width, 0.0, c.values().data(), width);
    }));
  }
  return contenders;
}

}  // namespace fibra::bench

#include <cstdint>
#include <map>
#include <vector>

#include "fibra/gpu_check/peer_api.hpp"

// cuSPARSE and cuBLAS by their documentation, on the host, so that a test can see fibra-gpu-check
// give them the right shapes, strides and order of calls. The emulator's memory is the host's.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-i*)
namespace {

constexpr cusparseStatus_t kDone = CUSPARSE_STATUS_SUCCESS;
constexpr auto kInvalid = static_cast<cusparseStatus_t>(3);
constexpr std::size_t kBufferBytes = 100;

struct Values {
  void* first;
  cudaDataType type;

  double get(std::int64_t k) const {
    return type == CUDA_R_32F ? static_cast<float*>(first)[k] : static_cast<double*>(first)[k];
  }
  void set(std::int64_t k, double value) const {
    if (type == CUDA_R_32F) {
      static_cast<float*>(first)[k] = static_cast<float>(value);
    } else {
      static_cast<double*>(first)[k] = value;
    }
  }
};

double scalar(const void* address, cudaDataType type) {
  return Values{const_cast<void*>(address), type}.get(0);
}

}  // namespace

struct cusparseSpMatDescr {
  std::int64_t rows, columns, entries;
  std::int32_t* offsets;
  std::int32_t* indices;
  Values values;

  template <class Visit>
  void forEachEntry(Visit visit) const {
    for (std::int64_t i = 0; i < rows; ++i) {
      for (std::int32_t e = offsets[i]; e < offsets[i + 1]; ++e) visit(i, indices[e], e);
    }
  }
};

struct cusparseDnMatDescr {
  std::int64_t rows, columns, stride;
  Values values;

  double at(std::int64_t i, std::int64_t j) const { return values.get(i * stride + j); }
};

struct cusparseSpGEMMDescr {
  bool estimated = false;
  bool sized = false;
  std::vector<std::map<std::int32_t, double>> rows;
};

using Sparse = cusparseSpMatDescr;
using Dense = cusparseDnMatDescr;
using Operation = cusparseOperation_t;

/// The arguments that every step of a product starts with.
#define STEP(Left, Right, Result, Choice)                                            \
  cusparseContext *, [[maybe_unused]] Operation onA, [[maybe_unused]] Operation onB, \
      [[maybe_unused]] const void *alpha, [[maybe_unused]] const Left *a,            \
      [[maybe_unused]] const Right *b, [[maybe_unused]] const void *beta,            \
      [[maybe_unused]] Result *c, [[maybe_unused]] cudaDataType type,                \
      [[maybe_unused]] Choice choice
#define SPMM STEP(Sparse, Dense, Dense, cusparseSpMMAlg_t)
#define SDDMM STEP(Dense, Dense, Sparse, cusparseSDDMMAlg_t)
#define SPGEMM STEP(Sparse, Sparse, Sparse, cusparseSpGEMMAlg_t), cusparseSpGEMMDescr* state

const char* cusparseGetErrorString(cusparseStatus_t) { return "invalid value"; }
cusparseStatus_t cusparseCreate(cusparseContext**) { return kDone; }
cusparseStatus_t cusparseDestroy(cusparseContext*) { return kDone; }
cusparseStatus_t cusparseSetStream(cusparseContext*, CUstream_st*) { return kDone; }

cusparseStatus_t cusparseCreateCsr(Sparse** made, std::int64_t rows, std::int64_t columns,
                                   std::int64_t entries, void* offsets, void* indices, void* values,
                                   cusparseIndexType_t, cusparseIndexType_t, cusparseIndexBase_t,
                                   cudaDataType type) {
  *made = new Sparse{rows, columns, entries, nullptr, nullptr, {nullptr, type}};
  return cusparseCsrSetPointers(*made, offsets, indices, values);
}
cusparseStatus_t cusparseCsrSetPointers(Sparse* matrix, void* offsets, void* indices,
                                        void* values) {
  matrix->offsets = static_cast<std::int32_t*>(offsets);
  matrix->indices = static_cast<std::int32_t*>(indices);
  matrix->values.first = values;
  return kDone;
}
cusparseStatus_t cusparseSpMatGetSize(const Sparse* matrix, std::int64_t* rows,
                                      std::int64_t* columns, std::int64_t* entries) {
  return *rows = matrix->rows, *columns = matrix->columns, *entries = matrix->entries, kDone;
}
cusparseStatus_t cusparseDestroySpMat(const Sparse* matrix) { return delete matrix, kDone; }

cusparseStatus_t cusparseCreateDnMat(Dense** made, std::int64_t rows, std::int64_t columns,
                                     std::int64_t stride, void* values, cudaDataType type,
                                     cusparseOrder_t order) {
  if (order != CUSPARSE_ORDER_ROW || stride < columns) return kInvalid;
  return *made = new Dense{rows, columns, stride, {values, type}}, kDone;
}
cusparseStatus_t cusparseDestroyDnMat(const Dense* matrix) { return delete matrix, kDone; }

cusparseStatus_t cusparseSpMM_bufferSize(SPMM, std::size_t* bytes) { return *bytes = 0, kDone; }
cusparseStatus_t cusparseSpMM_preprocess(SPMM, void*) { return kDone; }
cusparseStatus_t cusparseSpMM(SPMM, void*) {
  const bool turned = onA == CUSPARSE_OPERATION_TRANSPOSE;
  if ((turned ? a->columns : a->rows) != c->rows || (turned ? a->rows : a->columns) != b->rows ||
      b->columns != c->columns || onB != CUSPARSE_OPERATION_NON_TRANSPOSE ||
      (turned && choice == CUSPARSE_SPMM_CSR_ALG3)) {
    return kInvalid;
  }
  for (std::int64_t j = 0; j < c->columns; ++j) {
    std::vector<double> sums(c->rows);
    a->forEachEntry([&](std::int64_t i, std::int64_t k, std::int64_t e) {
      sums[turned ? k : i] += a->values.get(e) * b->at(turned ? i : k, j);
    });
    for (std::int64_t i = 0; i < c->rows; ++i) {
      c->values.set(i * c->stride + j,
                    scalar(alpha, type) * sums[i] + scalar(beta, type) * c->at(i, j));
    }
  }
  return kDone;
}

cusparseStatus_t cusparseSDDMM_bufferSize(SDDMM, std::size_t* bytes) { return *bytes = 0, kDone; }
cusparseStatus_t cusparseSDDMM_preprocess(SDDMM, void*) { return kDone; }
cusparseStatus_t cusparseSDDMM(SDDMM, void*) {
  if (onA != CUSPARSE_OPERATION_NON_TRANSPOSE || onB != CUSPARSE_OPERATION_TRANSPOSE ||
      a->rows != c->rows || b->rows != c->columns || a->columns != b->columns) {
    return kInvalid;
  }
  c->forEachEntry([&](std::int64_t i, std::int64_t j, std::int64_t e) {
    double sum = 0;
    for (std::int64_t k = 0; k < a->columns; ++k) sum += a->at(i, k) * b->at(j, k);
    c->values.set(e, scalar(alpha, type) * sum + scalar(beta, type) * c->values.get(e));
  });
  return kDone;
}

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr** made) {
  return *made = new cusparseSpGEMMDescr, kDone;
}
cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr* state) {
  return delete state, kDone;
}
cusparseStatus_t cusparseSpGEMM_workEstimation(SPGEMM, std::size_t* bytes, void* buffer) {
  state->estimated = buffer != nullptr && *bytes == kBufferBytes;
  return *bytes = kBufferBytes, kDone;
}
cusparseStatus_t cusparseSpGEMM_estimateMemory(SPGEMM, float, std::size_t* bytes, void* buffer,
                                               std::size_t* computeBytes) {
  if (choice == CUSPARSE_SPGEMM_ALG1 || !state->estimated) return kInvalid;
  state->sized = buffer != nullptr;
  return *(state->sized ? computeBytes : bytes) = kBufferBytes, kDone;
}
cusparseStatus_t cusparseSpGEMM_compute(SPGEMM, std::size_t* bytes, void* buffer) {
  if (!state->estimated || (choice != CUSPARSE_SPGEMM_ALG1 && !state->sized)) return kInvalid;
  if (buffer == nullptr) return *bytes = kBufferBytes, kDone;
  if (*bytes != kBufferBytes || a->columns != b->rows || c->entries != 0) return kInvalid;
  state->rows.resize(a->rows);
  a->forEachEntry([&](std::int64_t i, std::int64_t k, std::int64_t e) {
    for (std::int32_t f = b->offsets[k]; f < b->offsets[k + 1]; ++f) {
      state->rows[i][b->indices[f]] += scalar(alpha, type) * a->values.get(e) * b->values.get(f);
    }
  });
  for (const auto& row : state->rows) c->entries += std::ssize(row);
  return kDone;
}
cusparseStatus_t cusparseSpGEMM_copy(SPGEMM) {
  std::int32_t e = c->offsets[0] = 0;
  for (std::int64_t i = 0; i < c->rows; c->offsets[++i] = e) {
    for (const auto& [column, value] : state->rows.at(i)) {
      c->indices[e] = column;
      c->values.set(e++, value);
    }
  }
  return kDone;
}

namespace {

/// Column-major. With `lowerOnly`, the cells above the diagonal are left as they are.
template <class T>
cublasStatus_t gemm(cublasOperation_t onA, cublasOperation_t onB, int m, int n, int k, T alpha,
                    const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc,
                    bool lowerOnly) {
  const bool plainA = onA == CUBLAS_OP_N;
  const bool plainB = onB == CUBLAS_OP_N;
  if (lda < (plainA ? m : k) || ldb < (plainB ? k : n) || ldc < m) return cublasStatus_t{7};
  for (int j = 0; j < n; ++j) {
    for (int i = lowerOnly ? j : 0; i < m; ++i) {
      double sum = 0;
      for (int l = 0; l < k; ++l) {
        sum += a[plainA ? i + l * lda : l + i * lda] * b[plainB ? l + j * ldb : j + l * ldb];
      }
      c[i + j * ldc] = alpha * sum + beta * c[i + j * ldc];
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t) { return "invalid value"; }
cublasStatus_t cublasCreate_v2(cublasContext**) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasDestroy_v2(cublasContext*) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream_v2(cublasContext*, CUstream_st*) { return CUBLAS_STATUS_SUCCESS; }

#define BLAS_FOR(T, gemmName, syrkName)                                                           \
  cublasStatus_t gemmName(cublasContext*, cublasOperation_t onA, cublasOperation_t onB, int m,    \
                          int n, int k, const T* alpha, const T* a, int lda, const T* b, int ldb, \
                          const T* beta, T* c, int ldc) {                                         \
    return gemm(onA, onB, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc, false);                 \
  }                                                                                               \
  cublasStatus_t syrkName(cublasContext*, cublasFillMode_t, cublasOperation_t on, int n, int k,   \
                          const T* alpha, const T* a, int lda, const T* beta, T* c, int ldc) {    \
    return gemm(on, on == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N, n, n, k, *alpha, a, lda, a,    \
                lda, *beta, c, ldc, true);                                                        \
  }
BLAS_FOR(float, cublasSgemm_v2, cublasSsyrk_v2)
BLAS_FOR(double, cublasDgemm_v2, cublasDsyrk_v2)
// NOLINTEND(bugprone-macro-parentheses, readability-i*)

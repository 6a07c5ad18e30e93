#pragma once

#include <cstddef>
#include <cstdint>

// The part of cuSPARSE 12 and cuBLAS 13 that fibra-gpu-check calls, so that building it needs
// neither. Where CMake finds their headers, a declaration or a constant that differs is an error.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#ifdef FIBRA_PEER_HEADERS
#include <cublas_v2.h>
#include <cusparse.h>
#define FIBRA_PEER_CONSTANT(type, name, value) static_assert(static_cast<int>(name) == (value))
#else
#define FIBRA_PEER_CONSTANT(type, name, value) \
  inline constexpr type name { value }
enum cudaDataType : unsigned;
enum cusparseStatus_t : unsigned;
enum cusparseOperation_t : unsigned;
enum cusparseIndexType_t : unsigned;
enum cusparseIndexBase_t : unsigned;
enum cusparseOrder_t : unsigned;
enum cusparseSpMMAlg_t : unsigned;
enum cusparseSDDMMAlg_t : unsigned;
enum cusparseSpGEMMAlg_t : unsigned;
enum cublasStatus_t : unsigned;
enum cublasOperation_t : unsigned;
enum cublasFillMode_t : unsigned;
#endif

struct CUstream_st;
struct cusparseContext;
struct cusparseSpMatDescr;
struct cusparseDnMatDescr;
struct cusparseSpGEMMDescr;
struct cublasContext;

FIBRA_PEER_CONSTANT(cudaDataType, CUDA_R_32F, 0);
FIBRA_PEER_CONSTANT(cudaDataType, CUDA_R_64F, 1);
FIBRA_PEER_CONSTANT(cusparseStatus_t, CUSPARSE_STATUS_SUCCESS, 0);
FIBRA_PEER_CONSTANT(cusparseOperation_t, CUSPARSE_OPERATION_NON_TRANSPOSE, 0);
FIBRA_PEER_CONSTANT(cusparseOperation_t, CUSPARSE_OPERATION_TRANSPOSE, 1);
FIBRA_PEER_CONSTANT(cusparseIndexType_t, CUSPARSE_INDEX_32I, 2);
FIBRA_PEER_CONSTANT(cusparseIndexBase_t, CUSPARSE_INDEX_BASE_ZERO, 0);
FIBRA_PEER_CONSTANT(cusparseOrder_t, CUSPARSE_ORDER_ROW, 2);
FIBRA_PEER_CONSTANT(cusparseSpMMAlg_t, CUSPARSE_SPMM_ALG_DEFAULT, 0);
FIBRA_PEER_CONSTANT(cusparseSpMMAlg_t, CUSPARSE_SPMM_CSR_ALG1, 4);
FIBRA_PEER_CONSTANT(cusparseSpMMAlg_t, CUSPARSE_SPMM_CSR_ALG2, 6);
FIBRA_PEER_CONSTANT(cusparseSpMMAlg_t, CUSPARSE_SPMM_CSR_ALG3, 12);
FIBRA_PEER_CONSTANT(cusparseSDDMMAlg_t, CUSPARSE_SDDMM_ALG_DEFAULT, 0);
FIBRA_PEER_CONSTANT(cusparseSpGEMMAlg_t, CUSPARSE_SPGEMM_ALG1, 3);
FIBRA_PEER_CONSTANT(cusparseSpGEMMAlg_t, CUSPARSE_SPGEMM_ALG2, 4);
FIBRA_PEER_CONSTANT(cusparseSpGEMMAlg_t, CUSPARSE_SPGEMM_ALG3, 5);
FIBRA_PEER_CONSTANT(cublasStatus_t, CUBLAS_STATUS_SUCCESS, 0);
FIBRA_PEER_CONSTANT(cublasOperation_t, CUBLAS_OP_N, 0);
FIBRA_PEER_CONSTANT(cublasOperation_t, CUBLAS_OP_T, 1);
FIBRA_PEER_CONSTANT(cublasFillMode_t, CUBLAS_FILL_MODE_LOWER, 0);

/// The arguments that the steps of a product start with.
template <class Left, class Right, class Result, class... More>
using CusparseStep = cusparseStatus_t(cusparseContext*, cusparseOperation_t, cusparseOperation_t,
                                      const void* alpha, const Left*, const Right*,
                                      const void* beta, Result*, cudaDataType, More...);
template <class Last>
using CusparseSpmm = CusparseStep<cusparseSpMatDescr, cusparseDnMatDescr, cusparseDnMatDescr,
                                  cusparseSpMMAlg_t, Last>;
template <class Last>
using CusparseSddmm = CusparseStep<cusparseDnMatDescr, cusparseDnMatDescr, cusparseSpMatDescr,
                                   cusparseSDDMMAlg_t, Last>;
template <class... More>
using CusparseSpgemm = CusparseStep<cusparseSpMatDescr, cusparseSpMatDescr, cusparseSpMatDescr,
                                    cusparseSpGEMMAlg_t, cusparseSpGEMMDescr*, More...>;
template <class T>
using CublasGemm = cublasStatus_t(cublasContext*, cublasOperation_t, cublasOperation_t, int m,
                                  int n, int k, const T* alpha, const T* a, int lda, const T* b,
                                  int ldb, const T* beta, T* c, int ldc);
template <class T>
using CublasSyrk = cublasStatus_t(cublasContext*, cublasFillMode_t, cublasOperation_t, int n, int k,
                                  const T* alpha, const T* a, int lda, const T* beta, T* c,
                                  int ldc);

extern "C" {

const char* cusparseGetErrorString(cusparseStatus_t);
cusparseStatus_t cusparseCreate(cusparseContext**);
cusparseStatus_t cusparseDestroy(cusparseContext*);
cusparseStatus_t cusparseSetStream(cusparseContext*, CUstream_st*);
cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr**, std::int64_t rows, std::int64_t columns,
                                   std::int64_t entries, void* offsets, void* indices, void* values,
                                   cusparseIndexType_t, cusparseIndexType_t, cusparseIndexBase_t,
                                   cudaDataType);
cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr*, void* offsets, void* indices,
                                        void* values);
cusparseStatus_t cusparseSpMatGetSize(const cusparseSpMatDescr*, std::int64_t* rows,
                                      std::int64_t* columns, std::int64_t* entries);
cusparseStatus_t cusparseDestroySpMat(const cusparseSpMatDescr*);
cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr**, std::int64_t rows, std::int64_t columns,
                                     std::int64_t stride, void* values, cudaDataType,
                                     cusparseOrder_t);
cusparseStatus_t cusparseDestroyDnMat(const cusparseDnMatDescr*);

CusparseSpmm<std::size_t*> cusparseSpMM_bufferSize;
CusparseSpmm<void*> cusparseSpMM_preprocess, cusparseSpMM;
CusparseSddmm<std::size_t*> cusparseSDDMM_bufferSize;
CusparseSddmm<void*> cusparseSDDMM_preprocess, cusparseSDDMM;

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr**);
cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr*);
CusparseSpgemm<std::size_t*, void*> cusparseSpGEMM_workEstimation, cusparseSpGEMM_compute;
CusparseSpgemm<float, std::size_t*, void*, std::size_t*> cusparseSpGEMM_estimateMemory;
CusparseSpgemm<> cusparseSpGEMM_copy;

const char* cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasCreate_v2(cublasContext**);
cublasStatus_t cublasDestroy_v2(cublasContext*);
cublasStatus_t cublasSetStream_v2(cublasContext*, CUstream_st*);
CublasGemm<float> cublasSgemm_v2;
CublasGemm<double> cublasDgemm_v2;
CublasSyrk<float> cublasSsyrk_v2;
CublasSyrk<double> cublasDsyrk_v2;

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

#include "fibra/gpu_check/library.hpp"
#include "fibra/gpu_check/peer_api.hpp"
#include "fibra/gpu_check/peers.hpp"

namespace fibra::gpu {

class Cublas::Session : public Library {
 public:
  Session(const std::filesystem::path& folder, Stream& stream)
      : Library(folder / "libcublas.so.13") {
    cublasContext* handle = nullptr;
    check(FIBRA_FIND(*this, cublasCreate_v2)(&handle));
    handle_.reset(handle, FIBRA_FIND(*this, cublasDestroy_v2));
    check(FIBRA_FIND(*this, cublasSetStream_v2)(handle, stream.handle()));
  }

  /// cuBLAS is column-major, so it sees each matrix transposed, and computes Cᵀ = Bᵀ · op(A)ᵀ.
  /// Its lower triangle is the upper one here.
  template <class T>
  std::vector<Algorithm> algorithms(CublasGemm<T>* gemm, CublasSyrk<T>* syrk, PeerDense a,
                                    bool transposeA, PeerDense b, PeerDense c) const {
    static constexpr T kOne = 1;
    static constexpr T kZero = 0;
    const auto at = [](PeerDense matrix) { return static_cast<T*>(matrix.values); };
    const auto byGemm = [=, this] {
      check(gemm(handle_.get(), CUBLAS_OP_N, transposeA ? CUBLAS_OP_T : CUBLAS_OP_N, c.columns,
                 c.rows, b.rows, &kOne, at(b), b.columns, at(a), a.columns, &kZero, at(c),
                 c.columns));
    };
    const auto bySyrk = [=, this] {
      check(syrk(handle_.get(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, a.columns, a.rows, &kOne,
                 at(a), a.columns, &kZero, at(c), c.columns));
    };
    std::vector<Algorithm> all{{"gemm", [=] { return byGemm; }}};
    if (transposeA && a.values == b.values) all.push_back({"syrk", [=] { return bySyrk; }});
    return all;
  }

 private:
  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Error(FIBRA_FIND(*this, cublasGetStatusString)(status));
  }

  std::shared_ptr<cublasContext> handle_;
};

Cublas::Cublas(const std::filesystem::path& folder, Stream& stream)
    : session_(std::make_shared<Session>(folder, stream)) {}

std::vector<Algorithm> Cublas::multiply(bool single, PeerDense a, bool transposeA, PeerDense b,
                                        PeerDense c) const {
  const Session& s = *session_;
  return single ? s.algorithms<float>(FIBRA_FIND(s, cublasSgemm_v2), FIBRA_FIND(s, cublasSsyrk_v2),
                                      a, transposeA, b, c)
                : s.algorithms<double>(FIBRA_FIND(s, cublasDgemm_v2), FIBRA_FIND(s, cublasDsyrk_v2),
                                       a, transposeA, b, c);
}

}  // namespace fibra::gpu

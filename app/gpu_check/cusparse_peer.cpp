#include <algorithm>
#include <array>
#include <optional>

#include "fibra/gpu_check/library.hpp"
#include "fibra/gpu_check/peer_api.hpp"
#include "fibra/gpu_check/peers.hpp"

namespace fibra::gpu {
namespace {

constexpr cusparseOperation_t kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr cusparseOperation_t kTransposed = CUSPARSE_OPERATION_TRANSPOSE;
/// The share of its products that SpGEMM's third algorithm holds at a time.
constexpr float kChunkFraction = 0.2F;

cudaDataType typeOf(bool single) { return single ? CUDA_R_32F : CUDA_R_64F; }

/// α is 1 and β is 0, on the host and in the type that computes.
const void* scalar(bool single, std::size_t value) {
  static constexpr std::array kSingle{0.0F, 1.0F};
  static constexpr std::array kDouble{0.0, 1.0};
  return single ? static_cast<const void*>(&kSingle[value]) : &kDouble[value];
}

/// Work space that is allocated by the first run, and kept for the timed ones.
class Scratch {
 public:
  /// Never null, which would turn a call into a query.
  void* atLeast(std::size_t bytes) {
    if (!memory_ || memory_->bytes() < bytes) {
      memory_.emplace(Place::Device, std::max<std::size_t>(bytes, 1), "work space", nullptr);
    }
    return memory_->data();
  }

 private:
  std::optional<Memory> memory_;
};

}  // namespace

class Cusparse::Session : public Library {
 public:
  Session(const std::filesystem::path& folder, Stream& stream)
      : Library(folder / "libcusparse.so.12"),
        handle_(make(FIBRA_FIND(*this, cusparseCreate), FIBRA_FIND(*this, cusparseDestroy))) {
    check(FIBRA_FIND(*this, cusparseSetStream)(handle_.get(), stream.handle()));
  }

  void check(cusparseStatus_t status) const {
    if (status == CUSPARSE_STATUS_SUCCESS) return;
    throw Error(FIBRA_FIND(*this, cusparseGetErrorString)(status));
  }

  template <class Object, class... Parameters, class Destroy, class... Arguments>
  std::shared_ptr<Object> make(cusparseStatus_t (*create)(Object**, Parameters...), Destroy destroy,
                               Arguments... arguments) const {
    Object* object = nullptr;
    check(create(&object, arguments...));
    return {object, destroy};
  }

  auto describe(bool single, PeerSparse m) const {
    return make(FIBRA_FIND(*this, cusparseCreateCsr), FIBRA_FIND(*this, cusparseDestroySpMat),
                m.rows, m.columns, m.entries, m.offsets, m.indices, m.values, CUSPARSE_INDEX_32I,
                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, typeOf(single));
  }
  auto describe(bool single, PeerDense m) const {
    return make(FIBRA_FIND(*this, cusparseCreateDnMat), FIBRA_FIND(*this, cusparseDestroyDnMat),
                m.rows, m.columns, m.columns, m.values, typeOf(single), CUSPARSE_ORDER_ROW);
  }

  /// Gives `step(function, more…)`, which calls a function with the arguments that all steps of a
  /// product share. It owns the descriptors, to which cuSPARSE ties what it has preprocessed.
  auto stepsOf(bool single, cusparseOperation_t onA, cusparseOperation_t onB, const auto& a,
               const auto& b, const auto& c, auto algorithm) const {
    return [=, this](auto* function, auto... more) {
      check(function(handle_.get(), onA, onB, scalar(single, 1), a.get(), b.get(),
                     scalar(single, 0), c.get(), typeOf(single), algorithm, more...));
    };
  }

  static Algorithm::Enqueue preprocessed(const auto& step, auto* size, auto* preprocess,
                                         auto* run) {
    std::size_t bytes = 0;
    step(size, &bytes);
    const auto scratch = std::make_shared<Scratch>();
    step(preprocess, scratch->atLeast(bytes));
    return [=] { step(run, scratch->atLeast(bytes)); };
  }

  /// The result's pattern is part of the product, so every run takes all the steps.
  void spgemm(bool single, PeerSparse a, PeerSparse b, PeerSparse c, cusparseSpGEMMAlg_t algorithm,
              std::array<Scratch, 3>& scratch) const {
    const auto result = describe(single, {c.rows, c.columns, 0, c.offsets, nullptr, nullptr});
    const auto state = make(FIBRA_FIND(*this, cusparseSpGEMM_createDescr),
                            FIBRA_FIND(*this, cusparseSpGEMM_destroyDescr));
    const auto step = stepsOf(single, kPlain, kPlain, describe(single, a), describe(single, b),
                              result, algorithm);
    auto* const estimateWork = FIBRA_FIND(*this, cusparseSpGEMM_workEstimation);
    auto* const estimateMemory = FIBRA_FIND(*this, cusparseSpGEMM_estimateMemory);
    auto* const compute = FIBRA_FIND(*this, cusparseSpGEMM_compute);

    std::array<std::size_t, 3> bytes{};
    step(estimateWork, state.get(), &bytes[0], nullptr);
    step(estimateWork, state.get(), &bytes[0], scratch[0].atLeast(bytes[0]));
    if (algorithm == CUSPARSE_SPGEMM_ALG1) {
      step(compute, state.get(), &bytes[1], nullptr);
    } else {
      step(estimateMemory, state.get(), kChunkFraction, &bytes[2], nullptr, nullptr);
      step(estimateMemory, state.get(), kChunkFraction, &bytes[2], scratch[2].atLeast(bytes[2]),
           &bytes[1]);
    }
    step(compute, state.get(), &bytes[1], scratch[1].atLeast(bytes[1]));

    PeerSparse found{};
    check(FIBRA_FIND(*this, cusparseSpMatGetSize)(result.get(), &found.rows, &found.columns,
                                                  &found.entries));
    if (found.entries != c.entries) throw Error("it counts other entries");
    check(FIBRA_FIND(*this, cusparseCsrSetPointers)(result.get(), c.offsets, c.indices, c.values));
    step(FIBRA_FIND(*this, cusparseSpGEMM_copy), state.get());
  }

 private:
  std::shared_ptr<cusparseContext> handle_;
};

Cusparse::Cusparse(const std::filesystem::path& folder, Stream& stream)
    : session_(std::make_shared<Session>(folder, stream)) {}

std::vector<Algorithm> Cusparse::spmm(bool single, PeerSparse a, bool transposeA, PeerDense b,
                                      PeerDense c) const {
  const auto by = [=, &s = *session_](const std::string& name, cusparseSpMMAlg_t algorithm) {
    return Algorithm{
        name + (transposeA ? " T" : ""), [=, &s] {
          return Session::preprocessed(
              s.stepsOf(single, transposeA ? kTransposed : kPlain, kPlain, s.describe(single, a),
                        s.describe(single, b), s.describe(single, c), algorithm),
              FIBRA_FIND(s, cusparseSpMM_bufferSize), FIBRA_FIND(s, cusparseSpMM_preprocess),
              FIBRA_FIND(s, cusparseSpMM));
        }};
  };
  std::vector all{by("default", CUSPARSE_SPMM_ALG_DEFAULT), by("CSR_ALG1", CUSPARSE_SPMM_CSR_ALG1),
                  by("CSR_ALG2", CUSPARSE_SPMM_CSR_ALG2)};
  if (!transposeA) all.push_back(by("CSR_ALG3", CUSPARSE_SPMM_CSR_ALG3));
  return all;
}

std::vector<Algorithm> Cusparse::sddmm(bool single, PeerDense x, PeerDense y,
                                       PeerSparse out) const {
  return {{"default", [=, &s = *session_] {
             return Session::preprocessed(
                 s.stepsOf(single, kPlain, kTransposed, s.describe(single, x),
                           s.describe(single, y), s.describe(single, out),
                           CUSPARSE_SDDMM_ALG_DEFAULT),
                 FIBRA_FIND(s, cusparseSDDMM_bufferSize), FIBRA_FIND(s, cusparseSDDMM_preprocess),
                 FIBRA_FIND(s, cusparseSDDMM));
           }}};
}

std::vector<Algorithm> Cusparse::spgemm(bool single, PeerSparse a, PeerSparse b,
                                        PeerSparse c) const {
  const auto by = [=, &s = *session_](const char* name, cusparseSpGEMMAlg_t algorithm) {
    return Algorithm{name, [=, &s] {
                       return [=, &s, scratch = std::make_shared<std::array<Scratch, 3>>()] {
                         s.spgemm(single, a, b, c, algorithm, *scratch);
                       };
                     }};
  };
  return {by("ALG1", CUSPARSE_SPGEMM_ALG1), by("ALG2", CUSPARSE_SPGEMM_ALG2),
          by("ALG3", CUSPARSE_SPGEMM_ALG3)};
}

}  // namespace fibra::gpu

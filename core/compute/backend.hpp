#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fibra/base/job.hpp"
#include "fibra/base/profile.hpp"
#include "fibra/compute/lookahead.hpp"
#include "fibra/compute/multiplier.hpp"
#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra {

enum class DeviceKind { Cpu, Gpu };

inline constexpr std::size_t kMinCpOrder = 2;
inline constexpr std::size_t kMaxCpOrder = 8;

struct CpSetup {
  std::size_t rank = 1;
  Precision precision = Precision::Float64;
  /// The back end works on `valueScale` × the tensor, which keeps FP32 and the Grams in range.
  double valueScale = 1;
  /// A cap on what the workspace takes of the device's memory. What is free caps it too.
  std::optional<std::uint64_t> memoryLimit{};
};

struct FactorUpdate {
  Matrix gram;  ///< UᵀU of the new factor U, in full.
  /// For each column r, Σ_i U(i, r) · M(i, r), where M is the MTTKRP. They give ⟨X, model⟩.
  std::vector<double> innerProducts;
};

/// Coordinate descent towards the non-negative least-squares solution (HALS), on each row u of a
/// factor with its row m of the MTTKRP. First u[r] is multiplied by `startScales[r]`. Then `sweeps`
/// times, for r rising: u[r] = max(0, m[r] · mttkrpScales[r] − Σ_q u[q] · coupling(r, q)).
struct NonNegativeStep {
  std::vector<double> startScales;
  std::vector<double> mttkrpScales;
  Matrix coupling;  ///< Rank × rank, with a diagonal of zeros.
  std::size_t sweeps = 1;
};

class DeviceFactors;

/// A tensor and one factor for each mode, held in a device's memory and in the setup's precision.
/// Set every factor before computing. Sums over rows (Grams, inner products) lose no more to
/// rounding than the factors have. One thread at a time may use a workspace.
class CpWorkspace {
 public:
  virtual ~CpWorkspace() = default;

  virtual MemoryPlan plan() const = 0;

  virtual void setFactor(std::size_t mode, Matrix factor) = 0;
  virtual Matrix factor(std::size_t mode) = 0;
  /// UᵀU of the mode's factor U.
  virtual Matrix gram(std::size_t mode) = 0;
  /// Multiplies column r of the mode's factor by `scales[r]`.
  virtual void scaleColumns(std::size_t mode, std::span<const double> scales) = 0;

  /// M(i, r) = Σ over the entries with index i in `mode` of value · Π_{n ≠ mode} U_n(i_n, r).
  virtual Matrix mttkrp(std::size_t mode) = 0;
  /// Says that the next call updates this mode, so that a device may work on its MTTKRP meanwhile.
  virtual void beginMttkrp(std::size_t /*mode*/) {}
  /// The step of ALS, fused: replaces the mode's factor by mttkrp(mode) · `transform`, a
  /// rank × rank matrix that need not be symmetric.
  virtual FactorUpdate updateFactor(std::size_t mode, const Matrix& transform) = 0;
  /// Updates a mode's factor by a `NonNegativeStep`, from its MTTKRP.
  virtual FactorUpdate updateNonNegative(std::size_t mode, const NonNegativeStep& step);

  /// Keeps the prepared tensor for a rank up to the setup's. Every factor must be set again.
  virtual void setRank(std::size_t rank);

  /// As `factor`, but the memory may change hands, so that a long factor is not held twice. A
  /// factor that was taken must be set again.
  virtual Matrix takeFactor(std::size_t mode) { return factor(mode); }

  /// Null where the factors are in main memory.
  virtual DeviceFactors* deviceFactors() { return nullptr; }
  /// Null if there is no room.
  virtual std::unique_ptr<Lookahead> lookahead() { return nullptr; }

  /// Once `stop` is requested, an update may throw `Stopped`, and leave the factor as it was.
  virtual void heed(const std::stop_token& /*stop*/) {}
};

class EntryWorkspace;
class TuckerWorkspace;
struct TuckerSetup;

/// What an `EntryWorkspace` will be asked for.
enum class EntryUse { Poisson, RowSolves };

class Backend;
using BackendPtr = std::shared_ptr<const Backend>;

/// A device that is held to one way of computing a kernel.
struct BackendVariant {
  std::string name;  ///< "sorted copies"
  BackendPtr backend;
};

/// One way in which a device could hold a tensor for CP.
struct LayoutEstimate {
  std::string layout;
  std::uint64_t bytes = 0;
  std::optional<double> time{};  ///< Of a sweep, over that of the chosen one.
  bool chosen = false;
};

/// A device that computes. Its functions may be called from several threads at once.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual DeviceKind kind() const = 0;
  /// "CPU, 8 threads, AVX2", "NVIDIA H100, 79.2 GiB"
  virtual std::string description() const = 0;

  /// Tells the device and its driver from any other, so that what is found out about it can be
  /// kept.
  virtual std::string identity() const { return description(); }
  /// Of a device with memory of its own.
  virtual std::uint64_t memoryBytes() const { return UINT64_MAX; }

  /// Estimates at once, from the sizes alone, what `prepareCp` would take. Throws `DoesNotFit`.
  virtual MemoryPlan planCp(const Shape& shape, std::uint64_t entries,
                            const CpSetup& setup) const = 0;
  /// For a tensor of order `kMinCpOrder` to `kMaxCpOrder`. Throws `DoesNotFit` or `Stopped`.
  /// The workspace goes on adding to `job.trace`, which must outlive it; its events are all there
  /// whenever a call has returned.
  virtual std::unique_ptr<CpWorkspace> prepareCp(TensorPtr tensor, const CpSetup& setup,
                                                 const Job& job) const = 0;

  /// Those that fit, with the one that `prepareCp` would take. Throws `DoesNotFit`.
  virtual std::vector<LayoutEstimate> layouts(const SparseTensor& tensor,
                                              const CpSetup& setup) const;

  /// As `planCp` and `prepareCp`. A back end that lacks these kernels throws an `Error`.
  virtual MemoryPlan planEntries(const Shape& shape, std::uint64_t entries, EntryUse use,
                                 const CpSetup& setup) const;
  virtual std::unique_ptr<EntryWorkspace> prepareEntries(const TensorPtr& tensor, EntryUse use,
                                                         const CpSetup& setup,
                                                         const Job& job) const;
  virtual MemoryPlan planTucker(const Shape& shape, std::uint64_t entries,
                                const TuckerSetup& setup) const;
  virtual std::unique_ptr<TuckerWorkspace> prepareTucker(const TensorPtr& tensor,
                                                         const TuckerSetup& setup,
                                                         const Job& job) const;

  /// One MTTKRP, for a tensor that `prepareCp` takes. There is a factor for each mode; of the one
  /// for `mode` only the columns are read. `result` is that mode's length × those, row-major.
  /// Unless a back end has a quicker way, this prepares a workspace.
  virtual MemoryPlan mttkrp(const TensorPtr& tensor, std::size_t mode,
                            std::span<const DenseView> factors, std::span<double> result,
                            const ProductSetup& setup, const Job& job) const;

  /// Lives as long as the back end. Null for one that only decomposes.
  virtual const Multiplier* multiplier() const { return nullptr; }
  /// The ways in which it can be made to compute a kernel, for comparing them with its own choice.
  virtual std::vector<BackendVariant> variants(Kernel /*kernel*/) const { return {}; }
  /// Takes a few tenths of a second, and is right only while the device is otherwise idle.
  virtual std::optional<Ceilings> measureCeilings() const { return std::nullopt; }
};

}  // namespace fibra

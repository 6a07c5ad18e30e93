#pragma once

#include "fibra/compute/backend.hpp"

namespace fibra {

/// The largest core.
inline constexpr std::uint64_t kMaxCoreCells = 1 << 22;

/// The other members are those of `CpSetup`.
struct TuckerSetup {
  Shape ranks;
  Precision precision = Precision::Float64;
  double valueScale = 1;
  std::optional<std::uint64_t> memoryLimit{};
};

struct Projection {
  Matrix gram;   ///< UᵀU of the new factor U, in full.
  Matrix cross;  ///< YᵀU
};

/// A tensor and its factors in a device's memory, on the terms of `CpWorkspace`.
///
/// For a mode, row i of Y is the sum over the entries with index i of the value times the Kronecker
/// product of the other modes' factor rows, with the last of those modes varying fastest.
class TuckerWorkspace {
 public:
  virtual ~TuckerWorkspace() = default;

  virtual MemoryPlan plan() const = 0;
  virtual void setFactor(std::size_t mode, const Matrix& factor) = 0;
  virtual Matrix factor(std::size_t mode) = 0;
  virtual DeviceFactors* deviceFactors() { return nullptr; }

  /// A step of subspace iteration, fused: replaces the mode's factor by U = Y · `directions`, which
  /// has a column for each of the mode's. Y need never be whole in memory. HOOI calls this several
  /// times for one mode, so a back end does well to keep a Y that is small.
  virtual Projection project(std::size_t mode, const Matrix& directions) = 0;
  /// Replaces the mode's factor U by U · `transform`, a square matrix.
  virtual void transformFactor(std::size_t mode, const Matrix& transform) = 0;

  /// Once `stop` is requested, `project` may throw `Stopped`, and leave the factor as it was.
  virtual void heed(const std::stop_token& /*stop*/) {}
};

}  // namespace fibra

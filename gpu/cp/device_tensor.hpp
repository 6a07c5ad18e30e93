#pragma once

#include "fibra/base/job.hpp"
#include "fibra/gpu/kernels/arguments.hpp"
#include "fibra/gpu/link.hpp"
#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::gpu {

/// A tensor in some format on the device, with the kernels that read that format.
template <class T>
class DeviceTensor {
 public:
  virtual ~DeviceTensor() = default;

  virtual void load(const SparseTensor& tensor, double valueScale, const Job& job, Link& link,
                    Stream& stream) = 0;

  /// Queues work that adds the MTTKRP to the result. It starts after what is on `stream`, and what
  /// is put on `stream` later starts after it. The arguments lack only the piece. It heeds a
  /// stop as `stream` does.
  virtual void addMttkrp(MttkrpArguments<T> arguments, Stream& stream) = 0;

  /// Drops whatever was computed from the mode's old factor.
  virtual void factorChanged(std::size_t /*mode*/) {}

  /// Waits for any streams of its own, and traces their work.
  virtual void synchronize() {}
};

}  // namespace fibra::gpu

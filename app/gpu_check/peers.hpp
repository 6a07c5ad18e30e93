#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "fibra/gpu/runtime/memory.hpp"
#include "fibra/gpu/runtime/stream.hpp"

/// cuSPARSE and cuBLAS, loaded at run time. Their operands are on the device, in one precision.
namespace fibra::gpu {

/// Row-major, without padding.
struct PeerDense {
  std::int64_t rows;
  std::int64_t columns;
  void* values;
};

/// With 32-bit offsets and indices, on which cuSPARSE is fastest.
struct PeerSparse {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t entries;
  void* offsets;
  void* indices;
  void* values;
};

/// One way to compute a product. `prepare` does all that need not be repeated, and returns what
/// queues the product. Either throws an `Error` if the library refuses.
struct Algorithm {
  using Enqueue = std::function<void()>;

  std::string name;
  std::function<Enqueue()> prepare;
};

class Cusparse {
 public:
  /// From `folder`, or if that is empty from where the loader looks. Throws an `Error`.
  Cusparse(const std::filesystem::path& folder, Stream& stream);

  std::vector<Algorithm> spmm(bool single, PeerSparse a, bool transposeA, PeerDense b,
                              PeerDense c) const;
  /// Writes ⟨x[i, :], y[j, :]⟩ to the values of `out`.
  std::vector<Algorithm> sddmm(bool single, PeerDense x, PeerDense y, PeerSparse out) const;
  /// `c` has room for the entries that it states, and another count is an error.
  std::vector<Algorithm> spgemm(bool single, PeerSparse a, PeerSparse b, PeerSparse c) const;

 private:
  class Session;
  std::shared_ptr<const Session> session_;
};

class Cublas {
 public:
  Cublas(const std::filesystem::path& folder, Stream& stream);

  /// Where A is transposed and B is A, an algorithm may write the upper triangle only.
  std::vector<Algorithm> multiply(bool single, PeerDense a, bool transposeA, PeerDense b,
                                  PeerDense c) const;

 private:
  class Session;
  std::shared_ptr<const Session> session_;
};

}  // namespace fibra::gpu

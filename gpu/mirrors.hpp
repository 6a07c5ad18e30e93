#pragma once

#include <list>
#include <vector>

#include "fibra/compute/kept_arrays.hpp"
#include "fibra/compute/multiplier.hpp"
#include "fibra/gpu/runtime/memory.hpp"

namespace fibra::gpu {

/// Copies on the device of arrays of main memory, element for element. A copy fills from its start,
/// as panels of the array pass through the link, so it serves however a later product cuts it.
class Mirrors final : public KeptArrays {
 public:
  /// The mirrors take up to a quarter of `budgetBytes`.
  Mirrors(std::uint64_t budgetBytes, std::uint64_t valueBytes, Trace* trace)
      : room_(budgetBytes / 4),
        productBytes_(budgetBytes - room_),
        valueBytes_(valueBytes),
        trace_(trace) {}

  void keep(HostArray array, const void* holder) override;
  void forget(const void* holder) override;

  /// What they leave of the budget.
  std::uint64_t productBytes() const { return productBytes_; }

  /// Where the copy of these elements of main memory is, or null.
  const void* find(HostArray part);
  /// Where the caller is to copy them, if they are to be kept and follow on those that are. Or
  /// null.
  void* extend(HostArray part);

 private:
  struct Mirror {
    HostArray array;
    std::vector<const void*> holders;
    std::optional<Memory> memory{};
    std::size_t filled = 0;
  };

  /// With the place of the part's first element.
  std::pair<Mirror*, std::size_t> mirrorOf(HostArray part);
  std::uint64_t elementBytes(HostArray array) const {
    return array.holdsValues ? valueBytes_ : array.elementBytes;
  }

  std::uint64_t room_;
  std::uint64_t productBytes_;
  std::uint64_t valueBytes_;
  Trace* trace_;
  std::list<Mirror> mirrors_;
};

inline Mirrors* mirrorsOf(const ProductSetup& setup) { return dynamic_cast<Mirrors*>(setup.kept); }

/// What the product itself may take.
inline std::optional<std::uint64_t> limitOf(const ProductSetup& setup) {
  const Mirrors* mirrors = mirrorsOf(setup);
  return mirrors != nullptr ? mirrors->productBytes() : setup.memoryLimit;
}

}  // namespace fibra::gpu

#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

namespace fibra {

/// An array of values, indices or offsets in main memory.
struct HostArray {
  const void* start;
  std::size_t count;
  std::size_t elementBytes;
  bool holdsValues;  ///< Which a device stores in its own precision.

  template <class T>
  explicit HostArray(std::span<T> array)
      : start(array.data()),
        count(array.size()),
        elementBytes(sizeof(T)),
        holdsValues(std::is_floating_point_v<T>) {}
};

/// A device's copies of the operands and results that later products will read, so that none
/// crosses the link twice. What finds no room is simply sent again. For one thread at a time.
class KeptArrays {
 public:
  virtual ~KeptArrays() = default;

  /// The device keeps the array when a product next reads it, or writes it as its result. From then
  /// on it must neither change nor be freed until each of its holders has been forgotten.
  virtual void keep(HostArray array, const void* holder) = 0;
  virtual void forget(const void* holder) = 0;
};

}  // namespace fibra

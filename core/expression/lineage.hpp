#pragma once

#include <cstdint>
#include <memory>

namespace fibra::expression {

class Store;

/// Keeps the sketches of operands and the results of steps, under the keys of what they were
/// computed from, so that a later expression computes only what is new. Results that save the least
/// time for their size go first. Safe to share between threads.
class Lineage {
 public:
  /// With a quarter of the memory that is free.
  Lineage();
  explicit Lineage(std::uint64_t budgetBytes);
  ~Lineage();
  Lineage(const Lineage&) = delete;
  Lineage& operator=(const Lineage&) = delete;

  std::uint64_t heldBytes() const;

  Store& store() const { return *store_; }

 private:
  std::unique_ptr<Store> store_;
};

}  // namespace fibra::expression

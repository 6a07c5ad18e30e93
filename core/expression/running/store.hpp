#pragma once

#include <mutex>
#include <unordered_map>

#include "fibra/expression/language/node.hpp"
#include "fibra/expression/language/operands.hpp"
#include "fibra/expression/planning/sketch.hpp"

namespace fibra::expression {

/// For each mode of a result, the place of its variable among the free ones of the node.
using Order = std::vector<std::size_t>;

struct Result {
  Key key = 0;
  Order order;
  TensorPtr tensor;
};

/// Of a tensor of this kind in main memory.
double storageBytes(double entries, std::size_t order, bool dense);
double storageBytes(const SparseTensor& tensor);

/// The inside of a `Lineage`.
class Store {
 public:
  explicit Store(std::uint64_t budget) : budget_(budget) {}

  std::uint64_t heldBytes() const;

  Leaf leafOf(const Part& part);
  /// Kept for as long as someone holds the tensor.
  std::shared_ptr<const Sketch> sketch(const TensorPtr& tensor);

  /// In each order that it is held in.
  std::vector<Result> results(Key key) const;
  /// `seconds` is what computing it again would take.
  void keep(Result result, double seconds);

  std::optional<double> sampledEntries(Key key) const;
  void keepSample(Key key, double entries);

 private:
  struct Kept {
    Result result;
    std::uint64_t bytes;
    double worth;
  };

  /// What is known of an object while it lives.
  struct Facts {
    Key serial = 0;
    std::shared_ptr<const Sketch> sketch{};
  };

  /// Needs the lock.
  Facts& factsOf(const std::shared_ptr<const void>& object);

  const std::uint64_t budget_;
  mutable std::mutex mutex_;
  std::map<const void*, std::pair<std::weak_ptr<const void>, Facts>> facts_;
  Key serials_ = 0;
  std::unordered_multimap<Key, Kept> kept_;
  std::uint64_t heldBytes_ = 0;
  double lastEvicted_ = 0;
  std::unordered_map<Key, double> samples_;
};

}  // namespace fibra::expression

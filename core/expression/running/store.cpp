#include "fibra/expression/running/store.hpp"

#include <algorithm>

#include "fibra/base/system.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/expression/lineage.hpp"

namespace fibra::expression {
namespace {

/// What keeping a result costs beside its entries.
constexpr double kRecordBytes = 2048;

}  // namespace

double storageBytes(double entries, std::size_t order, bool dense) {
  // A matrix by rows leaves one index implied.
  const std::size_t indices = dense ? 0 : order == 2 ? 1 : order;
  return entries * static_cast<double>(sizeof(double) + indices * sizeof(Index));
}

double storageBytes(const SparseTensor& tensor) {
  return storageBytes(static_cast<double>(tensor.entryCount()), tensor.order(), tensor.isArray());
}

std::uint64_t Store::heldBytes() const {
  const std::scoped_lock lock(mutex_);
  return heldBytes_;
}

Store::Facts& Store::factsOf(const std::shared_ptr<const void>& object) {
  std::erase_if(facts_, [](const auto& entry) { return entry.second.first.expired(); });
  auto& [alive, facts] = facts_[object.get()];
  alive = object;
  if (facts.serial == 0) facts.serial = ++serials_;
  return facts;
}

Leaf Store::leafOf(const Part& part) {
  Leaf leaf{part.name};
  if (part.owner) {
    const std::scoped_lock lock(mutex_);
    leaf.key = mixed(factsOf(part.owner).serial, part.which);
  } else {
    leaf.key = mixed(mixed(0, std::hash<std::string>()(part.name)), part.which);
  }
  if (const std::vector<Result> copies = results(leaf.key); !copies.empty()) {
    leaf.tensor = copies[0].tensor;
  } else {
    const Stopwatch watch;
    leaf.tensor = part.make();
    if (part.copies) keep({leaf.key, {}, leaf.tensor}, watch.seconds());
  }
  leaf.bounds = sketch(leaf.tensor)->bounds;
  return leaf;
}

std::shared_ptr<const Sketch> Store::sketch(const TensorPtr& tensor) {
  std::unique_lock lock(mutex_);
  if (const auto known = factsOf(tensor).sketch) return known;
  lock.unlock();
  auto made = std::make_shared<const Sketch>(sketchOf(*tensor));
  lock.lock();
  return factsOf(tensor).sketch = std::move(made);
}

std::vector<Result> Store::results(Key key) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Result> found;
  for (auto [at, end] = kept_.equal_range(key); at != end; ++at) found.push_back(at->second.result);
  return found;
}

void Store::keep(Result result, double seconds) {
  const auto bytes = static_cast<std::uint64_t>(storageBytes(*result.tensor) + kRecordBytes);
  if (bytes > budget_) return;
  const std::scoped_lock lock(mutex_);
  for (auto [at, end] = kept_.equal_range(result.key); at != end; ++at) {
    if (at->second.result.order == result.order) return;
  }
  // Adding the worth of the last to go lets what is old give way in the end (greedy-dual).
  const double worth = lastEvicted_ + seconds / static_cast<double>(bytes);
  const Key key = result.key;
  kept_.emplace(key, Kept{std::move(result), bytes, worth});
  for (heldBytes_ += bytes; heldBytes_ > budget_;) {
    const auto least =
        std::ranges::min_element(kept_, {}, [](const auto& entry) { return entry.second.worth; });
    lastEvicted_ = least->second.worth;
    heldBytes_ -= least->second.bytes;
    kept_.erase(least);
  }
}

std::optional<double> Store::sampledEntries(Key key) const {
  const std::scoped_lock lock(mutex_);
  const auto found = samples_.find(key);
  return found == samples_.end() ? std::nullopt : std::optional(found->second);
}

void Store::keepSample(Key key, double entries) {
  const std::scoped_lock lock(mutex_);
  samples_[key] = entries;
}

Lineage::Lineage() : Lineage(availableMemory() / 4) {}
Lineage::Lineage(std::uint64_t budgetBytes) : store_(std::make_unique<Store>(budgetBytes)) {}
Lineage::~Lineage() = default;

std::uint64_t Lineage::heldBytes() const { return store_->heldBytes(); }

}  // namespace fibra::expression

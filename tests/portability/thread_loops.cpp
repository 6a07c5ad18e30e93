// parallel.hpp on plain threads, in place of parallel.cpp: the cross compilers have no TBB.

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>

#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

constexpr int kThreads = 2;

thread_local int allowed = kThreads;
thread_local std::optional<std::size_t> ownIndex;

}  // namespace

// The cross tests stop nothing.
StopScope::StopScope(std::stop_token stop) : stop_(std::move(stop)), enclosing_(nullptr) {}
StopScope::~StopScope() = default;
void StopScope::check() {}

int availableThreads() { return allowed; }

std::size_t threadIndex() { return ownIndex.value_or(0); }

void withThreads(int threads, const std::function<void()>& work) {
  std::async(std::launch::async, [&] {
    allowed = threads > 0 ? std::min(threads, kThreads) : kThreads;
    work();
  }).get();
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t k = next++; k < count; k = next++) task(k);
  };
  if (count < 2 || allowed == 1 || ownIndex) return work();
  const auto start = [&](std::size_t index) {
    return std::async(std::launch::async, [&work, index] {
      ownIndex = index;
      work();
    });
  };
  for (std::future<void> threads[kThreads]{start(0), start(1)}; auto& thread : threads)
    thread.get();
}

void parallelBlocks(std::size_t count, std::size_t blockSize,
                    const std::function<void(std::size_t, std::size_t)>& block) {
  parallelFor((count + blockSize - 1) / blockSize, [&](std::size_t index) {
    block(index * blockSize, std::min(count, (index + 1) * blockSize));
  });
}

}  // namespace fibra

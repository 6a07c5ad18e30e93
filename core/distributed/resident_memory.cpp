#include "fibra/distributed/resident_memory.hpp"

#include <algorithm>

#include "fibra/base/platform/platform.hpp"

namespace fibra::distributed {
namespace {

constexpr std::uint64_t kMostBorrowed = 8 << 20;
/// A fault maps this much around its address.
constexpr std::uint64_t kFaultBytes = 64 << 10;

}  // namespace

std::uint64_t peakResidentMemory() { return platform::peakResidentMemory(); }

BorrowedPages::BorrowedPages(std::span<std::byte> arena) {
  const auto [below, above] = platform::sharedPagesBeside(arena);
  below_ = below;
  above_ = above;
}

void BorrowedPages::touch(std::uint64_t offset, std::uint64_t bytes) {
  touched_ += bytes + (offset >= lastEnd_ ? std::min(offset - lastEnd_, kFaultBytes) : kFaultBytes);
  lastEnd_ = offset + bytes;
  if (touched_ < kMostBorrowed) return;
  touched_ = 0;
  for (const std::span pages : {below_, above_}) platform::forgetSharedPages(pages);
}

}  // namespace fibra::distributed

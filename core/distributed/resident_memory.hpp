#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

/// What this layer asks of the operating system.
namespace fibra::distributed {

/// The most main memory that this process has held.
std::uint64_t peakResidentMemory();

/// On one host, MPI maps all arenas into each process, and a page that a process has touched counts
/// as its own until it is unmapped. This unmaps the others' pages now and then; their data stays.
class BorrowedPages {
 public:
  BorrowedPages() = default;
  /// Does nothing unless the arena lies within a shared mapping.
  explicit BorrowedPages(std::span<std::byte> arena);

  /// Notes an access to another's arena.
  void touch(std::uint64_t offset, std::uint64_t bytes);

 private:
  std::span<std::byte> below_;
  std::span<std::byte> above_;
  std::uint64_t touched_ = 0;
  std::uint64_t lastEnd_ = 0;
};

}  // namespace fibra::distributed

#include "fibra/distributed/resident_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace fibra::distributed {
namespace {

constexpr std::uint64_t kMostBorrowed = 8 << 20;
/// A fault maps this much around its address.
constexpr std::uint64_t kFaultBytes = 64 << 10;

}  // namespace

std::uint64_t peakResidentMemory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

BorrowedPages::BorrowedPages(std::span<std::byte> arena) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const auto start = reinterpret_cast<std::uintptr_t>(arena.data());
  const std::uintptr_t end = (start + arena.size() + page - 1) / page * page;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t low = 0;
    std::uintptr_t high = 0;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> low >> dash >> high >> access;
    if (low > start || high < end || access != "rw-s") continue;
    below_ = {arena.data() - (start - low), start / page * page - low};
    above_ = {arena.data() + (end - start), high - end};
  }
}

void BorrowedPages::touch(std::uint64_t offset, std::uint64_t bytes) {
  touched_ += bytes + (offset >= lastEnd_ ? std::min(offset - lastEnd_, kFaultBytes) : kFaultBytes);
  lastEnd_ = offset + bytes;
  if (touched_ < kMostBorrowed) return;
  touched_ = 0;
  for (const std::span pages : {below_, above_}) {
    if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_DONTNEED);
  }
}

}  // namespace fibra::distributed

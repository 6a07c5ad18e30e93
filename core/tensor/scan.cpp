#include "fibra/tensor/scan.hpp"

#include "fibra/base/parallel.hpp"

namespace fibra {
namespace {

constexpr std::size_t kBlockSize = 1 << 15;

}  // namespace

std::size_t partsFor(std::size_t count, std::size_t resultSize) {
  return std::clamp<std::size_t>(count / std::max(resultSize, kBlockSize), 1, availableThreads());
}

void scan(std::size_t count, std::size_t parts, const Job& job,
          const std::function<void(std::size_t, std::size_t, std::size_t)>& block) {
  parallelFor(parts, [&](std::size_t part) {
    const std::size_t end = count * (part + 1) / parts;
    for (std::size_t begin = count * part / parts; begin < end; begin += kBlockSize) {
      job.throwIfStopped();
      block(part, begin, std::min(begin + kBlockSize, end));
    }
  });
}

}  // namespace fibra

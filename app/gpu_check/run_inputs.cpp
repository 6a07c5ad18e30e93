#include "fibra/gpu_check/run_inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "fibra/base/parallel.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/system.hpp"
#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {
namespace {

constexpr std::array kNames{"mid3", "long3", "graph", "uniform"};
/// For each entry: the most that a run takes of main memory, and the file's.
constexpr std::uint64_t kMemoryBytes = 120;
constexpr std::uint64_t kFileBytes = 20;

Shape shapeFor(Family family, std::uint64_t draws) {
  const auto times = [](double base, double factor) { return static_cast<Index>(base * factor); };
  const double root = std::sqrt(draws);
  // At ten million and five million entries, about the benchmarks' tensors of these names.
  if (family == Family::Mid3) return {times(root, 3.8), times(root, 2.9), times(root, 9.1)};
  if (family == Family::Long3) return {times(draws, 0.06), times(draws, 0.04), times(draws, 0.4)};
  return Shape(2, draws / (family == Family::Graph ? 16 : 8));
}

SparseTensor counts(const Shape& shape, std::uint64_t draws, bool skewed) {
  Coordinates entries(shape.size());
  for (auto& column : entries.indices) column.resize(draws);
  entries.values.assign(draws, 1);
  parallelBlocks(draws, 1 << 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const Random random(7, n);
      for (std::size_t e = begin; e < end; ++e) {
        const double u = random.uniformAt(e);
        const auto popularity = static_cast<std::uint64_t>(shape[n] * (skewed ? u * u * u : u));
        // Multiplying by a prime scatters the popular indices over the mode.
        entries.indices[n][e] = static_cast<Index>(popularity * 4294967291ULL % shape[n]);
      }
    }
  });
  return {unlabelledModes(shape), std::move(entries)};
}

void writeSplattBinary(const SparseTensor& tensor, const std::filesystem::path& path) {
  std::ofstream file(path, std::ios::binary);
  const auto put = [&](const auto& numbers) {
    const auto bytes = std::as_bytes(std::span(numbers));
    file.write(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
  put(std::array<std::uint32_t, 1>{0});
  put(std::array<std::uint64_t, 2>{sizeof(Index), sizeof(double)});
  put(std::array{static_cast<Index>(tensor.order())});
  put(tensor.shape());
  put(std::array{static_cast<Index>(tensor.entryCount())});
  for (std::size_t n = 0; n < tensor.order(); ++n) put(tensor.indices(n));
  put(tensor.values());
  if (!file.flush()) throw Error(path.string() + " could not be written");
}

}  // namespace

DataFile writeInput(Family family, std::uint64_t draws, const std::filesystem::path& folder) {
  if (availableMemory() < kMemoryBytes * draws) throw Skipped("too little main memory");
  if (std::filesystem::space(folder).available < 2 * kFileBytes * draws)
    throw Skipped("too little room in TMPDIR");
  const std::string name = kNames.at(static_cast<std::size_t>(family));
  const SparseTensor tensor = counts(shapeFor(family, draws), draws, family != Family::Uniform);
  const std::filesystem::path path = folder / (name + ".bin");
  writeSplattBinary(tensor, path);
  return {path, name, tensor.shape(), tensor.entryCount()};
}

}  // namespace fibra::gpu

#include "fibra/gpu_check/inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/base/random.hpp"
#include "fibra/compute/synthetic.hpp"
#include "fibra/io/arrays/array_files.hpp"

namespace fibra::gpu {
namespace {

Input generated(std::string name, Shape shape, std::size_t draws, bool quick) {
  if (quick) {
    for (Index& length : shape) length = std::min(length, 100 + length / 5000);
    draws = 2500;
  }
  return {std::move(name), [=] { return randomTensor(shape, draws, Spread::Skewed, 7); }};
}

/// `fill(add, random)` calls `add(row, column)` for each entry.
template <class Fill>
Input square(std::string name, Index side, Fill fill) {
  return {std::move(name), [=] {
            Random random(7);
            Coordinates entries(2);
            const auto add = [&](Index row, Index column) {
              entries.add(std::array{row, column}, 2 * random.uniform() - 1);
            };
            fill(add, random);
            return std::make_shared<const SparseTensor>(Modes{{side}, {side}}, std::move(entries));
          }};
}

/// The degree of the node of rank r falls as r^(−2/3). An odd factor shuffles a power of two.
Input powerLawGraph(Index nodes, std::size_t edges) {
  return square("power-law", nodes, [=](auto add, Random& random) {
    const auto node = [&] {
      return static_cast<Index>(nodes * std::pow(random.uniform(), 3)) * 0x9e3779b1U % nodes;
    };
    for (std::size_t e = 0; e < edges; ++e) {
      const Index from = node();
      add(from, node());
    }
  });
}

Input stencil(Index side) {
  const Index points = side * side * side;
  return square("stencil27", points, [=](auto add, Random& /*random*/) {
    for (Index point = 0; point < points; ++point) {
      for (Index step = 0; step < 27; ++step) {
        const Index x = point / side / side + step / 9 - 1;
        const Index y = point / side % side + step / 3 % 3 - 1;
        const Index z = point % side + step % 3 - 1;
        if (x < side && y < side && z < side) add(point, (x * side + y) * side + z);
      }
    }
  });
}

/// Each row keeps from 2% to 18% of its cells.
Input prunedLayer(Index side) {
  return square("pruned", side, [=](auto add, Random& random) {
    for (Index row = 0; row < side; ++row) {
      const double kept = 0.02 + 0.16 * random.uniform();
      for (Index column = 0; column < side; ++column) {
        if (random.uniform() < kept) add(row, column);
      }
    }
  });
}

}  // namespace

std::vector<Input> fileInputs(const std::vector<std::filesystem::path>& paths) {
  std::vector<Input> inputs;
  inputs.reserve(paths.size());
  for (const std::filesystem::path& path : paths) {
    inputs.push_back({path.filename().string(), [=] {
                        const ReadResult read = readFile(path);
                        const auto* tensor = std::get_if<TensorPtr>(&read.content);
                        if (tensor == nullptr) throw Error("it holds a model, not a tensor");
                        return *tensor;
                      }});
  }
  return inputs;
}

std::vector<Input> generatedInputs(bool quick) {
  return {generated("short4", {6186, 24, 77, 32}, 6'000'000, quick),            // Chicago crime
          generated("mid3", {12'092, 9184, 28'818}, 10'000'000, quick),         // NELL-2
          generated("long3", {300'000, 200'000, 2'000'000}, 5'000'000, quick),  // NELL-1
          generated("wide5", {1605, 4198, 1631, 4209, 868'131}, 1'700'000, quick)};  // LBNL
}

std::vector<Input> methodInputs(bool quick) {
  return {generated("short4", {6186, 24, 77, 32}, 3'000'000, quick),
          generated("long3", {300'000, 200'000, 1'000'000}, 3'000'000, quick)};
}

Input streamingInput(bool quick) {
  const Shape shape = quick ? Shape{30, 20, 40} : Shape{12'092, 9184, 28'818};
  return {"uniform3",
          [=] { return randomTensor(shape, quick ? 6000 : 40'000'000, Spread::Uniform, 7); }};
}

Input profilingInput(bool quick) {
  return generated("mid3", {12'092, 9184, 28'818}, 4'000'000, quick);
}

std::vector<Input> generatedMatrices(Size size) {
  if (size == Size::Tiny) return {powerLawGraph(128, 900), stencil(4), prunedLayer(100)};
  if (size == Size::Large)
    return {powerLawGraph(1 << 19, 8'000'000), stencil(80), prunedLayer(4096)};
  return {powerLawGraph(1 << 17, 400'000), stencil(48), prunedLayer(2048)};
}

}  // namespace fibra::gpu

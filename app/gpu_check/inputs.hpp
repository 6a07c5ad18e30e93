#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "fibra/tensor/sparse_tensor.hpp"

namespace fibra::gpu {

struct Input {
  std::string name;
  std::function<TensorPtr()> make;
};

std::vector<Input> fileInputs(const std::vector<std::filesystem::path>& paths);

/// Skewed tensors in the shapes of well-known FROSTT tensors; `quick` ones have a few thousand
/// entries and shorter modes.
std::vector<Input> generatedInputs(bool quick);

/// Fewer and smaller ones, for methods that are also timed on the CPU.
std::vector<Input> methodInputs(bool quick);

/// One whose entries far outweigh its factors.
Input streamingInput(bool quick);

/// Large enough to fill a GPU, and quick to make.
Input profilingInput(bool quick);

enum class Size {
  Tiny,
  ForSquaring,  ///< A · A takes under a hundred million products.
  Large,
};

/// A power-law graph, a 27-point stencil, and a matrix like a pruned layer of a neural network.
std::vector<Input> generatedMatrices(Size size);

}  // namespace fibra::gpu

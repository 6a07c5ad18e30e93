#pragma once

#include <filesystem>
#include <string>

#include "fibra/tensor/sparse_tensor.hpp"

/// Files of any size for fibra-cli.
namespace fibra::gpu {

enum class Family {
  Mid3,     ///< Counts in three modes that grow as the root of the entries.
  Long3,    ///< Counts in three modes that grow as the entries.
  Graph,    ///< A square matrix of 16 entries a row, by a power law.
  Uniform,  ///< One of 8 a row, spread evenly, so that its square is not much larger.
};

struct DataFile {
  std::filesystem::path path;
  std::string name;
  Shape shape;
  std::uint64_t entries;
};

/// Writes to `folder`, in a binary format so that reading hides little of the computing. A few
/// percent of the draws coincide. Throws `Skipped` if memory or the disk is too small.
DataFile writeInput(Family family, std::uint64_t draws, const std::filesystem::path& folder);

}  // namespace fibra::gpu

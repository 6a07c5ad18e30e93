#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fibra/compute/backend.hpp"

namespace fibra::gpu {

struct Options {
  bool help = false;
  bool list = false;
  std::string part;
  std::vector<std::filesystem::path> files;

  bool quick = false;
  double seconds = 540;
  std::vector<std::string> filters;
  std::vector<std::size_t> ranks;  ///< None leaves them to the part.
  std::vector<Precision> precisions{Precision::Float64, Precision::Float32};
  std::optional<std::size_t> iterations;
  std::optional<std::filesystem::path> libraries;
  std::filesystem::path cli;
  std::filesystem::path json;

  std::vector<std::size_t> ranksOr(const std::vector<std::size_t>& usual) const {
    return ranks.empty() ? usual : ranks;
  }
};

const char* usage();

/// Throws an `Error` for wrong usage.
Options parseOptions(std::span<char* const> arguments);

inline const char* typeName(Precision precision) {
  return precision == Precision::Float64 ? "FP64" : "FP32";
}

}  // namespace fibra::gpu

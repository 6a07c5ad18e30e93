#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "fibra/tensor/mode.hpp"

namespace fibra::io {

using Sizes = std::vector<std::uint64_t>;

/// Takes a run of an array's numbers, and the place of the first in the stored order. The runs
/// come in any order.
using NumberSink = std::function<void(std::uint64_t first, std::span<const double> run)>;
/// Takes each text in turn.
using TextSink = std::function<void(std::string text)>;

/// An array or a group in a binary file, as its header describes it. Nothing is checked or read
/// yet. It lets the layouts (CSR, sptensor, …) be read without regard to the file around them.
struct StoredArray {
  enum class Kind { Group, Numbers, Texts, Unreadable };

  Kind kind = Kind::Group;
  std::string name{};  ///< Its path in the file: "Problem/A".
  Sizes sizes{};
  bool firstModeFastest = false;
  bool complex = false;
  std::string type{};     ///< "float64"
  std::string problem{};  ///< Why it is unreadable: "holds Python objects…"
  std::map<std::string, std::string, std::less<>> textAttributes{};
  std::map<std::string, std::vector<double>, std::less<>> numberAttributes{};
  std::set<std::string, std::less<>> realAttributes{};  ///< Those of a floating-point type.
  /// netCDF's, by axis: the name of the dimension, which is also that of its coordinates, if any.
  std::vector<std::string> dimensions{};
  std::function<void(bool imaginary, const NumberSink&)> numbers{};
  std::function<void(const TextSink&)> texts{};

  /// The number of elements, or the largest count if that overflows.
  std::uint64_t count() const {
    std::uint64_t product = 1;
    for (const std::uint64_t size : sizes) product = saturatedProduct(product, size);
    return product;
  }
};

/// By name. The root group is named "".
using StoredArrays = std::map<std::string, StoredArray, std::less<>>;

inline constexpr std::size_t kLongestLabel = 4096;
inline constexpr std::size_t kMostArrays = 200'000;
inline constexpr std::size_t kDeepestNesting = 32;

inline std::string childName(const std::string& group, std::string_view member) {
  return (group.empty() ? "" : group + "/") + std::string(member);
}

}  // namespace fibra::io

#pragma once

#include "fibra/io/text/fields.hpp"

/// A model's factor as text: a line for each row, with a value for each component.
namespace fibra::io {

inline constexpr std::uint64_t kLargestRank = 1 << 20;

void parseRow(const TextInput& input, const Line& line, std::span<double> row, Fields& fields);

/// Up to `mostRows` of them: fewer if the file ends.
Matrix readRows(TextInput& input, std::size_t mostRows, std::size_t rank, const Job& job);

}  // namespace fibra::io

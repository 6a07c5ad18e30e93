#pragma once

#include <optional>

#include "fibra/io/assembly.hpp"
#include "fibra/io/text/entry_lines.hpp"
#include "fibra/io/text/text_input.hpp"

namespace fibra::io {

/// The largest count that a header may declare. Every whole number up to it is exact as a double.
inline constexpr std::uint64_t kLargestCount = std::uint64_t{1} << 53;

/// What a file's header says of its body.
struct Body {
  LineFormat format;
  std::optional<Shape> shape{};          ///< Without one, the largest indices give it.
  std::optional<std::uint64_t> count{};  ///< Entries, or values.
  std::optional<unsigned> indexBase{};   ///< Without one, 0 if an index is 0, else 1.
};

struct Entries {
  Shape shape;
  Coordinates coordinates;  ///< Counted from 0.
};

/// Reads the rest of the file on all threads and checks it against `body`. Fills in the count and
/// the base of `result`'s report, and adds to its warnings.
Entries readEntries(TextInput& input, const Body& body, const Job& job, ReadResult& result);

/// The number of cells. Fails if no file could list them all.
std::uint64_t cellCount(const TextInput& input, const Shape& shape);

/// `storeEntries`, with the file's name in its errors.
void finishTensor(const TextInput& input, Modes modes, Coordinates coordinates, const Job& job,
                  ReadResult& result);

}  // namespace fibra::io

#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "fibra/base/error.hpp"
#include "fibra/io/read.hpp"
#include "fibra/io/text/text_input.hpp"
#include "fibra/tensor/mode.hpp"

/// The words and numbers of one line. A field is read whole or refused, never in part.
namespace fibra::io {

inline constexpr std::uint64_t kLongestMode = std::numeric_limits<Index>::max();

/// Says what is wrong with a line. Whoever knows the file and the line adds them.
class BadLine : public Error {
 public:
  using Error::Error;
};

class NonFinite : public BadLine {
 public:
  using BadLine::BadLine;
};

using Fields = std::vector<std::string_view>;

/// Whether the line is more than blanks, separators and a comment, which starts with #, % or //.
bool hasContent(std::string_view line);

/// Fields are parted by blanks or semicolons, or by commas where commas alone part them. What
/// stands in quotes is one field.
void splitFields(std::string_view line, Fields& fields, bool allowCommas = true);
Fields splitFields(std::string_view line);

/// A finite number, with an optional plus sign and an E or D exponent.
double parseReal(std::string_view field);
/// A real number, NaN or an infinity.
double parseAnyReal(std::string_view field);
/// A whole number up to `largest`, also when written as 3.0 or 3e0. `what` names it: "index".
std::uint64_t parseWhole(std::string_view field, std::uint64_t largest, std::string_view what);

/// Throws `NeedsChoice`, with `place` before its text, unless the options say what to take of
/// complex values. Returns the warning that says what was taken.
std::string takeComplexPart(const std::string& place, const ReadOptions& options);

/// In quotes, shortened, and with what cannot be shown escaped.
std::string excerpt(std::string_view text);

/// Reads the next content line as exactly `count` whole numbers: a header's `what`.
std::vector<std::uint64_t> readWholes(TextInput& input, std::size_t count, std::uint64_t largest,
                                      std::string_view what);
/// Reads a line of `order` mode lengths.
Shape readShape(TextInput& input, std::size_t order);
/// Fails unless a tensor can have so many modes.
void checkOrder(const TextInput& input, std::uint64_t line, std::uint64_t order);

}  // namespace fibra::io

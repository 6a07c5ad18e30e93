#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/tenx_labels.hpp"
#include "fibra/io/text/entry_reader.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

constexpr std::string_view kKeyword = "matrixmarket";

struct Banner {
  std::string object;
  std::string layout;
  std::string field;
  std::string symmetry;
  std::uint64_t line = 0;
};

/// What follows the keyword, if the line is a banner.
std::optional<std::string> bannerWords(std::string_view line) {
  const std::size_t start = std::min(line.find_first_not_of(" \t\"%"), line.size());
  const std::string text = lowerCase(line.substr(start));
  if (!text.starts_with(kKeyword)) return std::nullopt;
  return text.substr(kKeyword.size());
}

Banner readBanner(TextInput& input) {
  Line line;
  std::optional<std::string> text;
  while (!text) {
    line = input.nextLine().value();
    text = bannerWords(line.text);
  }
  const Fields words = splitFields(*text);
  const auto word = [&](std::size_t position, std::initializer_list<std::string_view> known) {
    if (position < words.size() && std::ranges::find(known, words[position]) != known.end()) {
      return std::string(words[position]);
    }
    std::string list;
    for (const std::string_view option : known)
      list += formatted("{}{}", list.empty() ? "" : ", ", option);
    input.fail(line.number,
               formatted("the Matrix Market banner has {} where it needs one of: {}.",
                         position < words.size() ? excerpt(words[position]) : "nothing", list));
  };
  return {word(0, {"matrix", "vector"}), word(1, {"coordinate", "array"}),
          word(2, {"real", "double", "float", "integer", "unsigned-integer", "complex", "pattern"}),
          word(3, {"general", "symmetric", "skew-symmetric", "hermitian"}), line.number};
}

ValueColumns valueColumns(const TextInput& input, const Banner& banner) {
  if (banner.field == "complex") return ValueColumns::Complex;
  if (banner.layout == "coordinate")
    return banner.field == "pattern" ? ValueColumns::None : ValueColumns::Real;
  if (banner.field == "pattern")
    input.fail(banner.line, "an array cannot be a pattern: it has no indices.");
  return ValueColumns::Many;
}

/// The lower triangle by columns, with or without the diagonal.
Coordinates triangleCoordinates(Index size, bool diagonal, Buffer<double> values) {
  Coordinates coordinates(2);
  for (Index column = 0; column < size; ++column) {
    for (Index row = column + (diagonal ? 0 : 1); row < size; ++row) {
      coordinates.indices[0].push_back(row);
      coordinates.indices[1].push_back(column);
    }
  }
  coordinates.values = std::move(values);
  return coordinates;
}

}  // namespace

bool isMatrixMarket(TextInput& input) {
  const std::string comments = input.peekComments();
  for (std::string_view rest = comments; !rest.empty();) {
    if (bannerWords(takeLine(rest))) return true;
  }
  // Read as FROSTT, the line of sizes would quietly become an entry.
  const std::string name = lowerCase(input.path().filename().string());
  if ((name.ends_with(".mtx") || name.ends_with(".mtx.gz")) && input.peekContent() &&
      !isTensorToolbox(input)) {
    input.fail(
        1,
        "a Matrix Market file starts with a banner, such as \"%%MatrixMarket matrix coordinate "
        "real general\". Add it, or rename the file to .tns if it lists only entries.");
  }
  return false;
}

ReadResult readMatrixMarket(TextInput& input, const ReadOptions& options, const Job& job) {
  const Banner banner = readBanner(input);
  ReadResult result;
  const bool complex = banner.field == "complex";
  if (complex) result.warnings.push_back(takeComplexPart(input.located(banner.line, ""), options));
  const bool sparse = banner.layout == "coordinate";
  const bool general = banner.symmetry == "general";
  const bool skew = banner.symmetry == "skew-symmetric";
  const std::size_t order = banner.object == "matrix" ? 2 : 1;
  Body body{.format = {sparse ? order : 0, valueColumns(input, banner), options.complexPart,
                       options.keepNonFinite},
            .indexBase = options.indexBase.value_or(1)};

  const auto sizes = readWholes(input, order + (sparse ? 1 : 0), kLargestCount,
                                sparse ? "the size and the number of entries" : "the size");
  const std::span lengths = std::span(sizes).first(order);
  if (std::ranges::max(lengths) > kLongestMode) {
    input.fail(input.linesRead(),
               formatted("a mode can have at most {} indices.", formatCount(kLongestMode)));
  }
  const Shape shape(lengths.begin(), lengths.end());
  if (!general && (order != 2 || shape[0] != shape[1])) {
    input.fail(input.linesRead(), formatted("a {} matrix must be square, but this is {}.",
                                            banner.symmetry, formatShape(shape)));
  }
  body.shape = shape;
  body.count = sparse ? sizes.back() : cellCount(input, shape);
  if (!sparse && !general)
    body.count = (skew ? *body.count - shape[0] : *body.count + shape[0]) / 2;

  result.report.format =
      formatted("Matrix Market, {} {} {}", banner.layout, banner.field, banner.symmetry);
  Coordinates entries = readEntries(input, body, job, result).coordinates;
  if (!sparse) {
    entries = general ? denseCoordinates(shape, std::move(entries.values), true)
                      : triangleCoordinates(shape[0], !skew, std::move(entries.values));
  }
  const bool magnitudes = complex && options.complexPart == ComplexPart::Magnitude;
  try {
    if (!general) mirror(entries, skew && !magnitudes ? -1 : 1, result.warnings);
  } catch (const Error& error) {
    input.fail(0, error.what());
  }
  const bool unknown = body.format.nanIsUnknown() && removeNans(entries);
  // The diagonal of a skew-symmetric array is not listed, but it is known.
  for (Index i = 0; unknown && skew && i < shape[0]; ++i) entries.add(std::array{i, i}, 0);
  finishTensor(input, tenXTextModes(input.path(), shape, result.warnings), std::move(entries), job,
               result);
  if (unknown) markAbsentUnknown(result);
  return result;
}

}  // namespace fibra::io

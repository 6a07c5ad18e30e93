#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/text/entry_reader.hpp"
#include "fibra/io/text/factor_rows.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

std::string firstWord(const Line& line) { return lowerCase(splitFields(line.text).front()); }
bool namesMatrix(std::string_view word) { return word == "matrix" || word == "facmatrix"; }

Shape readOrderAndShape(TextInput& input) {
  const std::uint64_t order = readWholes(input, 1, kLargestCount, "the number of modes")[0];
  checkOrder(input, input.linesRead(), order);
  return readShape(input, order);
}

Coordinates readSparse(TextInput& input, const std::string& keywordLine, const Shape& shape,
                       const ReadOptions& options, const Job& job, ReadResult& result) {
  Body body{.format = {.order = shape.size(), .keepNonFinite = options.keepNonFinite},
            .shape = shape,
            .count = readWholes(input, 1, kLargestCount, "the number of entries")[0]};
  if (keywordLine.find("indices-start-at-zero") != std::string::npos) body.indexBase = 0;
  if (keywordLine.find("indices-start-at-one") != std::string::npos) body.indexBase = 1;
  if (options.indexBase) body.indexBase = options.indexBase;
  return readEntries(input, body, job, result).coordinates;
}

/// MATLAB lists a lone matrix by columns and pyttb by rows, both with one value on each line.
bool listedByColumns(TextInput& input, const Shape& shape, const ReadOptions& options) {
  if (options.matrixOrder != MatrixOrder::Unknown)
    return options.matrixOrder == MatrixOrder::ByColumns;
  const auto first = input.peekContent();
  const bool oneOrderOnly =
      std::ranges::count_if(shape, [](Index length) { return length > 1; }) < 2;
  if (!first || oneOrderOnly || splitFields(first->text).size() == shape.back()) return false;
  throw NeedsChoice(
      input.located(first->number,
                    "the values of a matrix can be listed by columns, as MATLAB does, or by "
                    "rows, as pyttb does, and the file does not say which. Choose the order."),
      "matrix-order");
}

Matrix readFactor(TextInput& input, std::size_t mode, Index length, std::size_t rank,
                  const Job& job) {
  const std::string what = formatted("the factor of mode {}", mode + 1);
  const Line keyword = input.nextContent(what);
  if (!namesMatrix(firstWord(keyword))) {
    input.fail(keyword.number, formatted("expected \"matrix\" to start {}, but found {}.", what,
                                         excerpt(keyword.text)));
  }
  const Shape shape = readOrderAndShape(input);
  const Shape expected{length, static_cast<Index>(rank)};
  if (shape != expected) {
    input.fail(input.linesRead(), formatted("{} must be {}, but is {}.", what,
                                            formatShape(expected), formatShape(shape)));
  }

  Matrix factor = readRows(input, length, rank, job);
  if (factor.rows() < length) input.nextContent("the last row of " + what);
  return factor;
}

CpPtr readModel(TextInput& input, const Shape& shape, const Job& job, ReadResult& result) {
  const std::uint64_t rank = readWholes(input, 1, kLargestRank, "the rank")[0];
  if (rank == 0 || std::ranges::min(shape) == 0)
    input.fail(input.linesRead(), "the model is empty: its rank or a mode's length is 0.");
  CpModel model{
      labelledModes(input.path(), shape, false, result.warnings), std::vector<double>(rank), {}};
  Fields fields;
  parseRow(input, input.nextContent("the weights"), model.weights, fields);
  for (std::size_t n = 0; n < shape.size(); ++n) {
    model.factors.push_back(readFactor(input, n, shape[n], rank, job));
    result.report.entriesRead += model.factors[n].values().size();
  }
  if (const auto extra = input.peekContent()) {
    input.fail(extra->number, formatted("the model is complete, but the file goes on with {}.",
                                        excerpt(extra->text)));
  }
  return std::make_shared<const CpModel>(std::move(model));
}

}  // namespace

bool isTensorToolbox(TextInput& input) {
  const auto first = input.peekContent();
  if (!first) return false;
  const std::string word = firstWord(*first);
  return word == "sptensor" || word == "tensor" || word == "ktensor" || namesMatrix(word);
}

ReadResult readTensorToolbox(TextInput& input, const ReadOptions& options, const Job& job) {
  const Line keywordLine = input.nextContent("its keyword");
  const std::string keyword = firstWord(keywordLine);
  const Shape shape = readOrderAndShape(input);
  ReadResult result;
  result.report.format = "Tensor Toolbox " + keyword;
  if (keyword == "ktensor") {
    result.content = readModel(input, shape, job, result);
    return result;
  }

  Coordinates entries;
  bool unknown = false;
  if (keyword == "sptensor") {
    entries = readSparse(input, lowerCase(keywordLine.text), shape, options, job, result);
  } else {
    const bool firstModeFastest = keyword == "tensor" || listedByColumns(input, shape, options);
    const Body body{
        .format = {.values = ValueColumns::Many, .keepNonFinite = options.keepNonFinite},
        .count = cellCount(input, shape)};
    entries = denseCoordinates(shape, readEntries(input, body, job, result).coordinates.values,
                               firstModeFastest);
    unknown = body.format.nanIsUnknown() && removeNans(entries);
  }
  finishTensor(input, labelledModes(input.path(), shape, false, result.warnings),
               std::move(entries), job, result);
  if (unknown) markAbsentUnknown(result);
  return result;
}

}  // namespace fibra::io

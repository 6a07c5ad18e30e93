#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/text/entry_reader.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// The number of fields on the content line `ahead` of the next, or 0 past the end.
std::size_t fieldsAhead(TextInput& input, std::size_t ahead) {
  const auto line = input.peekContent(ahead);
  return line ? splitFields(line->text).size() : 0;
}

/// A header is `order` (ParTI) or `order count` (MLIR), then a line of that many lengths. Lines of
/// entries all have the same number of fields, and the first three lines of a header do not.
bool hasHeader(TextInput& input, const Fields& first, std::size_t valueFields) {
  const std::size_t second = fieldsAhead(input, 1);
  const std::size_t third = fieldsAhead(input, 2);
  if (first.size() > 2 || second == 0) return false;
  if (first.size() == 1 && valueFields == 1) return second > 1 || first[0] == "1";
  if (first[0] != std::to_string(second)) return false;
  const bool declaresNoEntries = third == 0 && first.size() == 2 && first[1] == "0";
  return first.size() != second || (third != 0 && third != second) || declaresNoEntries;
}

void checkFirstLine(const TextInput& input, const Line& line) {
  try {
    parseAnyReal(splitFields(line.text).front());
  } catch (const BadLine&) {
    input.fail(line.number,
               formatted("{} is not the start of a FROSTT, Tensor Toolbox or Matrix Market file. "
                         "If it is a title or the columns' names, put a # before it.",
                         excerpt(line.text)));
  }
}

bool isNamedFrostt(const std::filesystem::path& path) {
  const std::string name = lowerCase(path.filename().string());
  return name.ends_with(".tns") || name.ends_with(".tns.gz");
}

/// Whether the first lines have numbers that cannot be indices in their last column, and only
/// there.
bool lastColumnStandsOut(TextInput& input) {
  constexpr std::size_t kLinesJudged = 200;
  bool standsOut = false;
  for (std::size_t ahead = 0; ahead < kLinesJudged; ++ahead) {
    const auto line = input.peekContent(ahead);
    if (!line) break;
    const Fields fields = splitFields(line->text);
    for (const std::string_view& field : fields) {
      try {
        const double number = parseAnyReal(field);
        if (number >= 0 && number == std::floor(number)) continue;
      } catch (const BadLine& error) {
        input.fail(line->number, error.what());
      }
      if (&field != &fields.back() || fields.size() == 1) return false;
      standsOut = true;
    }
  }
  return standsOut;
}

/// Whole numbers alone read as well as a matrix, or as edges, as they do as entries.
void askUnlessEntries(TextInput& input, const ReadOptions& options) {
  if (options.noValues || isNamedFrostt(input.path()) || lastColumnStandsOut(input)) return;
  throw NeedsChoice(input.located(0,
                                  "the file does not say what its lines are: entries with their "
                                  "indices, the edges of a graph, or the rows of a matrix."),
                    "lines");
}

ReadResult readMatrixRows(TextInput& input, std::size_t columns, const ReadOptions& options,
                          const Job& job) {
  Buffer<double> values;
  Fields fields;
  while (const auto line = input.nextLine()) {
    if (!hasContent(line->text)) continue;
    job.throwIfStopped();
    job.report({"Reading", input.fractionRead()});
    splitFields(line->text, fields);
    if (fields.size() != columns) {
      input.fail(line->number, formatted("this row has {}, but the first has {}.",
                                         formatCount(fields.size(), "value", "values"), columns));
    }
    try {
      for (const std::string_view field : fields) {
        const double value = parseAnyReal(field);
        values.push_back(std::isinf(value) && !options.keepNonFinite ? parseReal(field) : value);
      }
    } catch (const BadLine& error) {
      input.fail(line->number, error.what());
    }
  }
  ReadResult result;
  result.report = {.format = "Text, rows of a matrix", .entriesRead = values.size()};
  const Shape shape{static_cast<Index>(values.size() / columns), static_cast<Index>(columns)};
  Coordinates entries = denseCoordinates(shape, std::move(values), false);
  const bool unknown = !options.keepNonFinite && removeNans(entries);
  finishTensor(input, unlabelledModes(shape), std::move(entries), job, result);
  if (unknown) markAbsentUnknown(result);
  return result;
}

/// Both modes run over all the nodes.
ReadResult readEdges(TextInput& input, std::size_t columns, const ReadOptions& options,
                     const Job& job) {
  ReadResult result;
  result.report.format = "Text, edges";
  const Body body{.format = {.order = 2,
                             .values = columns == 2 ? ValueColumns::None : ValueColumns::Real,
                             .keepNonFinite = options.keepNonFinite},
                  .indexBase = options.indexBase};
  Entries entries = readEntries(input, body, job, result);
  finishTensor(input, unlabelledModes(Shape(2, std::ranges::max(entries.shape))),
               std::move(entries.coordinates), job, result);
  return result;
}

}  // namespace

ReadResult readFrostt(TextInput& input, const ReadOptions& options, const Job& job) {
  const auto first = input.peekContent();
  if (!first) input.fail(0, "the file holds no entries.");
  checkFirstLine(input, *first);
  const Fields fields = splitFields(first->text);
  if (options.lines == LineMeaning::Row) return readMatrixRows(input, fields.size(), options, job);
  if (options.lines == LineMeaning::Edge) return readEdges(input, fields.size(), options, job);
  const std::size_t valueFields = options.noValues ? 0 : 1;

  ReadResult result;
  result.report.format = "FROSTT";
  Body body{.format = {.order = fields.size() - valueFields,
                       .values = options.noValues ? ValueColumns::None : ValueColumns::Real,
                       .keepNonFinite = options.keepNonFinite},
            .indexBase = options.indexBase};
  if (hasHeader(input, fields, valueFields)) {
    const bool counted = fields.size() == 2;
    result.report.format += counted ? ", MLIR header" : ", ParTI header";
    const auto header =
        readWholes(input, fields.size(), kLargestCount,
                   counted ? "the number of modes and of entries" : "the number of modes");
    checkOrder(input, first->number, header[0]);
    body.format.order = header[0];
    if (counted) body.count = header[1];
    body.shape = readShape(input, body.format.order);
  } else if (options.lines == LineMeaning::Unknown) {
    askUnlessEntries(input, options);
  }
  checkOrder(input, first->number, body.format.order);

  Entries entries = readEntries(input, body, job, result);
  Modes modes = labelledModes(input.path(), entries.shape, !body.shape, result.warnings);
  finishTensor(input, std::move(modes), std::move(entries.coordinates), job, result);
  return result;
}

}  // namespace fibra::io

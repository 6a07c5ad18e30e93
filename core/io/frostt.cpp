
#include "fibra/base/formatted.hpp"
#include "fibra/io/entry_reader.hpp"
#include "fibra/io/fields.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/label_files.hpp"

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
  if (first.size() == 1 && valueFields == 1) return true;
  if (first[0] != std::to_string(second)) return false;
  const bool declaresNoEntries = third == 0 && first.size() == 2 && first[1] == "0";
  return first.size() != second || (third != 0 && third != second) || declaresNoEntries;
}

void checkFirstLine(const TextInput& input, const Line& line) {
  try {
    parseReal(splitFields(line.text).front());
  } catch (const BadLine&) {
    input.fail(line.number,
               formatted("{} is not the start of a FROSTT, Tensor Toolbox or Matrix Market file. "
                         "If it is a title or the columns' names, put a # before it.",
                         excerpt(line.text)));
  }
}

}  // namespace

ReadResult readFrostt(TextInput& input, const ReadOptions& options, const Job& job) {
  const auto first = input.peekContent();
  if (!first) input.fail(0, "the file holds no entries.");
  checkFirstLine(input, *first);
  const Fields fields = splitFields(first->text);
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
  }
  checkOrder(input, first->number, body.format.order);

  Entries entries = readEntries(input, body, job, result);
  Modes modes = labelledModes(input.path(), entries.shape, !body.shape, result.warnings);
  finishTensor(input, std::move(modes), std::move(entries.coordinates), job, result);
  return result;
}

}  // namespace fibra::io

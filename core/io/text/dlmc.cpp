#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/text/entry_reader.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

struct Sizes {
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t entries;
};

/// Takes the numbers after the sizes one by one: the row offsets, and then the columns.
class Numbers {
 public:
  explicit Numbers(Sizes sizes) : sizes_(sizes) {}

  void add(std::string_view field) {
    if (offsets_.size() <= sizes_.rows)
      return addOffset(parseWhole(field, sizes_.entries, "an offset"));
    if (columns_.size() == sizes_.entries) {
      throw BadLine(formatted("there are more column indices than the {} that line 1 declares.",
                              formatCount(sizes_.entries)));
    }
    const std::uint64_t column = parseWhole(field, kLongestMode, "a column index");
    if (column >= sizes_.columns) {
      throw BadLine(formatted("column index {} lies outside the {} columns, which count from 0.",
                              column, formatCount(sizes_.columns)));
    }
    columns_.push_back(static_cast<Index>(column));
  }

  Coordinates finish() {
    if (offsets_.size() <= sizes_.rows || columns_.size() < sizes_.entries) {
      throw BadLine(formatted(
          "the file ends here, after {} of its {} row offsets and {} of its {} column indices.",
          formatCount(offsets_.size()), formatCount(sizes_.rows + 1), formatCount(columns_.size()),
          formatCount(sizes_.entries)));
    }
    Coordinates entries(2);
    for (std::size_t row = 0; row < sizes_.rows; ++row) {
      entries.indices[0].resize(offsets_[row + 1], static_cast<Index>(row));
    }
    entries.values.assign(columns_.size(), 1);
    entries.indices[1] = std::move(columns_);
    return entries;
  }

 private:
  void addOffset(std::uint64_t offset) {
    const bool last = offsets_.size() == sizes_.rows;
    if ((offsets_.empty() ? offset != 0 : offset < offsets_.back()) ||
        (last && offset != sizes_.entries)) {
      throw BadLine(formatted("the {} row offsets must rise from 0 to {}, but number {} is {}.",
                              formatCount(sizes_.rows + 1), formatCount(sizes_.entries),
                              formatCount(offsets_.size() + 1), formatCount(offset)));
    }
    offsets_.push_back(offset);
  }

  Sizes sizes_;
  std::vector<std::uint64_t> offsets_;
  Buffer<Index> columns_;
};

}  // namespace

bool isDlmc(TextInput& input) {
  const auto first = input.peekContent();
  if (!first) return false;
  const std::string name = lowerCase(input.path().filename().string());
  if (name.ends_with(".smtx") || name.ends_with(".smtx.gz")) return true;

  // Commas part the sizes, and no commas the offsets, of which there is one more than rows.
  const Fields sizes = splitFields(first->text);
  if (sizes.size() != 3 || first->text.find(',') == std::string::npos) return false;
  const auto second = input.peekContent(1);
  if (!second || second->text.find(',') != std::string::npos) return false;
  const Fields offsets = splitFields(second->text);
  return offsets.front() == "0" && offsets.back() == sizes[2] &&
         sizes[0] == std::to_string(offsets.size() - 1);
}

ReadResult readDlmc(TextInput& input, const Job& job) {
  input.allowLongLines();
  const auto sizes = readWholes(input, 3, kLargestCount, "the rows, the columns and the entries");
  if (std::max(sizes[0], sizes[1]) > kLongestMode) {
    input.fail(input.linesRead(),
               formatted("a mode can have at most {} indices.", formatCount(kLongestMode)));
  }
  Numbers numbers({sizes[0], sizes[1], sizes[2]});
  Coordinates entries;
  try {
    while (const auto line = input.nextLine()) {
      job.throwIfStopped();
      job.report({"Reading", input.fractionRead()});
      for (const std::string_view field : splitFields(line->text)) numbers.add(field);
    }
    entries = numbers.finish();
  } catch (const BadLine& error) {
    input.fail(input.linesRead(), error.what());
  }
  ReadResult result{{},
                    {.format = "DLMC", .entriesRead = sizes[2], .indexBase = 0},
                    {"A DLMC file holds no values: each entry was given the value 1."}};
  finishTensor(input, unlabelledModes({static_cast<Index>(sizes[0]), static_cast<Index>(sizes[1])}),
               std::move(entries), job, result);
  return result;
}

}  // namespace fibra::io

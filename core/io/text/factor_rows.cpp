#include "fibra/io/text/factor_rows.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/parallel.hpp"

namespace fibra::io {

void parseRow(const TextInput& input, const Line& line, std::span<double> row, Fields& fields) {
  splitFields(line.text, fields, row.size() > 1);
  if (fields.size() != row.size()) {
    input.fail(line.number,
               formatted("expected {}, one for each component, but found {}.",
                         formatCount(row.size(), "value", "values"), excerpt(line.text)));
  }
  try {
    std::ranges::transform(fields, row.begin(), parseReal);
  } catch (const BadLine& error) {
    input.fail(line.number, error.what());
  }
}

Matrix readRows(TextInput& input, std::size_t mostRows, std::size_t rank, const Job& job) {
  // Rows that are parsed in parallel at a time.
  const std::size_t batchRows = (1 << 13) / (rank / 64 + 1) + 1;
  // The values grow with the rows really there, since a header can declare any size.
  Buffer<double> values;
  std::size_t rows = 0;
  for (bool ended = false; !ended && rows < mostRows;) {
    job.throwIfStopped();
    job.report({.activity = "Reading", .fraction = input.fractionRead()});
    std::vector<Line> lines;
    while (!ended && lines.size() < std::min(batchRows, mostRows - rows)) {
      std::optional<Line> line = input.nextLine();
      ended = !line;
      if (line && hasContent(line->text)) lines.push_back(std::move(*line));
    }
    values.resize((rows + lines.size()) * rank);
    parallelBlocks(lines.size(), 256, [&](std::size_t begin, std::size_t end) {
      Fields fields;
      for (std::size_t k = begin; k < end; ++k) {
        parseRow(input, lines[k], std::span(values).subspan((rows + k) * rank, rank), fields);
      }
    });
    rows += lines.size();
  }
  Matrix factor = Matrix::uninitialized(rows, rank);
  std::ranges::copy(values, factor.values().begin());
  return factor;
}

}  // namespace fibra::io

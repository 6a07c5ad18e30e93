#include "fibra/view/row_lengths.hpp"

#include <algorithm>
#include <bit>

#include "fibra/tensor/row_split.hpp"

namespace fibra {
namespace {

void add(RowTally& tally, const RowSplit& row) {
  ++tally.rows;
  tally.regularEntries += row.regular;
  tally.residueEntries += row.residue;
  tally.segments += row.segments();
}

}  // namespace

RowLengths rowLengthsOf(const SparseTensor& matrix, const Job& job) {
  const auto rows = matrix.indices(0);
  RowLengths lengths;
  lengths.byLength.resize(1);
  for (std::uint64_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    job.throwIfStopped();
    while (end < rows.size() && rows[end] == rows[begin]) ++end;
    const RowSplit row = splitRow(begin, end);
    const auto lengthClass = static_cast<std::size_t>(std::bit_width(end - begin));
    if (lengthClass >= lengths.byLength.size()) lengths.byLength.resize(lengthClass + 1);
    add(lengths.byLength[lengthClass], row);
    add(lengths.all, row);
    lengths.longest = std::max(lengths.longest, end - begin);
    ++(row.segments() == 0   ? lengths.residueOnlyRows
       : row.segments() == 1 ? lengths.oneSegmentRows
                             : lengths.severalSegmentRows);
  }
  lengths.byLength[0].rows = matrix.length(0) - lengths.all.rows;
  lengths.all.rows = matrix.length(0);
  return lengths;
}

}  // namespace fibra
